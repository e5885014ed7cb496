import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from askagain.errors import UserError
from askagain.evaluation.cell import evaluate
from askagain.evaluation.models import compare_models
from askagain.storage.tables import read_parquet, write_parquet

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def aucs(cell):
    return evaluate(**cell)["auc"].set_index("detector")


@pytest.fixture(scope="module")
def untidy(make_cell):
    """A cell with a probe, null scores, unknown labels and items that are not comparable."""
    cell = make_cell(strengths={"iq_a": 1.5, "dq1": 0.8, "dq_gold": 3}, probes=["dq_gold"])
    cell["scores"]["dq1"].loc[::4, "score"] = np.nan
    cell["scores"]["dq1_prob"] = cell["scores"]["dq1"].assign(score=np.nan)
    cell["labels"].loc[:9, "label"] = "unknown"
    cell["labels"].loc[10:29, ["label", "comparable"]] = ["grounded", False]
    return cell, evaluate(**cell)


def test_every_auc_is_scikit_learns_on_the_stored_tables(untidy):
    cell, tables = untidy
    stored = tables["detectors"].query("comparable and label != 'unknown'")
    rows = tables["auc"].dropna(subset="auc")
    assert set(tables["auc"]["detector"]) - set(rows["detector"]) == {"dq1_prob"}
    for row in rows.itertuples():
        used = stored.dropna(subset=row.detector)
        grounded = used["label"] == "grounded"
        assert row.auc == roc_auc_score(grounded, used[row.detector])
        assert (row.n_grounded, row.n_hallucinated) == (grounded.sum(), (~grounded).sum())
        assert row.ci_low < row.auc < row.ci_high
    both = cell["scores"]["dq1"].merge(tables["detectors"], on="item_id")
    np.testing.assert_array_equal(both["score"], both["dq1"])


def test_rows_say_what_each_detector_is_and_costs(untidy):
    auc = untidy[1]["auc"].set_index("detector")
    assert list(auc.index[auc["kind"] == "probe"]) == ["dq_gold", "dq_all"]
    assert list(auc.index[auc["own"]]) == ["iq+dq"]
    fair = auc.loc[["iq_a", "dq1", "iq", "dq", "iq+dq", "iq+dq1"], "auc"]
    assert auc.loc[auc["best"], "auc"].tolist() == [fair.max()]
    assert auc.loc[["dq1", "iq+dq", "learned", "length"], "tokens"].tolist() == [100, 200, 200, 0]
    assert auc.loc[["dq_gold", "length", "dq1_prob"], "beats_baselines"].isna().all()
    assert auc.loc["dq1", "coverage"] == 0.75
    assert "low coverage" in auc.loc["dq1", "note"]
    assert "lack a member" in auc.loc["iq+dq", "note"]
    assert "log-probabilities" in auc.loc["dq1_prob", "note"]
    assert "free signals" in auc.loc["learned", "note"]
    assert auc.loc["iq_a", "note"] == ""


def test_items_outside_the_rate_enter_its_bounds(untidy):
    cell, tables = untidy
    rate = tables["rate"].iloc[0]
    invented = (cell["labels"]["label"] == "hallucinated").sum()
    assert (rate["n_items"], rate["n_unknown"], rate["n_not_comparable"]) == (200, 10, 20)
    assert rate["rate"] == invented / 170
    assert (rate["bound_low"], rate["bound_high"]) == (invented / 200, (invented + 10) / 200)


def test_curves_follow_their_definitions(untidy):
    tables = untidy[1]
    used = tables["detectors"].query("comparable and label != 'unknown'")
    score, grounded = used["iq+dq"], used["label"] == "grounded"
    curves = tables["curves"].query("detector == 'iq+dq'")
    roc, fdr = curves.query("curve == 'roc'"), curves.query("curve == 'fdr'")
    expected = roc_curve(grounded, score, drop_intermediate=False)
    np.testing.assert_allclose(roc[["x", "y", "threshold"]].T, expected)
    tenths = {tenth / 10 for tenth in range(1, 11) if tenth / 10 <= score.max()}
    assert set(fdr["threshold"]) == set(score) | tenths
    for point in fdr.itertuples():
        kept = score >= point.threshold
        assert (point.x, point.y) == pytest.approx((kept.mean(), 1 - grounded[kept].mean()))
    assert tables["curves"].eval("0 <= y_low <= y <= y_high <= 1").all()
    assert (fdr["y_low"] < fdr["y_high"]).all()


def test_row_order_changes_nothing(untidy):
    cell, tables = untidy
    rng = np.random.default_rng(1)
    mixed = {name: cell[name].sample(frac=1, random_state=rng) for name in ("items", "labels")}
    mixed["scores"] = {k: v.sample(frac=1, random_state=rng) for k, v in cell["scores"].items()}
    for name, table in evaluate(**cell | mixed).items():
        pd.testing.assert_frame_equal(table, tables[name], check_exact=True)


@pytest.mark.parametrize("where", ["items", "labels", "scores"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: table.iloc[1:],
        lambda table: pd.concat([table, table.iloc[:1]]),
        lambda table: table.assign(item_id=table["item_id"].mask(table.index == 0, "other")),
        lambda table: table.assign(item_id=table["item_id"].mask(table.index == 0)),
    ],
)
def test_tables_that_do_not_match_are_refused(make_cell, where, spoil):
    cell = make_cell(4)
    holder, key = (cell["scores"], "dq1") if where == "scores" else (cell, where)
    holder[key] = spoil(holder[key])
    with pytest.raises(UserError, match="item_id"):
        evaluate(**cell)


def test_a_strange_label_is_not_taken_for_hallucinated(make_cell):
    cell = make_cell(4)
    cell["labels"].loc[0, "label"] = "G"
    with pytest.raises(UserError, match="'G'"):
        evaluate(**cell)


@pytest.mark.parametrize(
    ("n_subjects", "changes", "reason"),
    [
        (0, {}, "no items"),
        (12, {"label": "grounded"}, "one class only"),
        (12, {"label": "unknown", "note": "Set `online: true`."}, "Set `online: true`"),
        (12, {"comparable": False, "note": "Declare it complete."}, "Declare it complete"),
    ],
)
def test_an_auc_that_does_not_exist_is_null_with_a_reason(
    make_cell, tmp_path, n_subjects, changes, reason
):
    cell = make_cell(n_subjects)
    tables = evaluate(**cell | {"labels": cell["labels"].assign(**changes)})
    auc = tables["auc"]
    assert auc[["auc", "ci_low", "delong_high", "beats_baselines"]].isna().all(axis=None)
    assert auc["note"].str.contains(reason).all()
    assert not auc["best"].any()
    assert tables["curves"].empty
    assert tables["differences"].empty
    for name, table in tables.items():
        write_parquet(table, tmp_path / name)
        pd.testing.assert_frame_equal(read_parquet(tmp_path / name), table)


def test_two_items_give_an_auc_and_no_verdict(make_cell):
    cell = make_cell(1, 2)
    cell["labels"]["label"] = ["grounded", "hallucinated"]
    tables = evaluate(**cell)
    assert set(tables["differences"]["verdict"]) == {"cannot tell"}
    assert tables["auc"].dropna(subset="auc")["note"].str.contains("fewer than 10").all()


def test_other_entries_make_an_ensemble(make_cell):
    cell = make_cell(8)
    peer = {name: table.assign(score=1.0) for name, table in cell["scores"].items()}
    assert "across_models" not in aucs(cell).index
    tables = evaluate(**cell, peers={"other": peer})
    stored = tables["detectors"]
    np.testing.assert_allclose(stored["across_models"], (stored["iq+dq"] + 1) / 2)
    assert tables["auc"].set_index("detector").loc["across_models", "tokens"] == 600
    with pytest.raises(UserError, match="other: scores/dq1"):
        evaluate(**cell, peers={"other": peer | {"dq1": peer["dq1"].iloc[1:]}})


def test_subjects_without_items_and_useless_replies_are_counted(make_cell):
    generation = pd.DataFrame(
        [
            ("topic 0", "refusal", 0),
            ("topic 0", "answered", 30),
            ("declined", "refusal", 0),
            ("declined", "unreadable", 0),
            ("garbled", "unreadable", 0),
        ],
        columns=["subject", "outcome", "n_duplicates"],
    )
    cell = make_cell(4, generation=generation)
    counts = {"n_replies": 10, "n_refused": 1, "n_unreadable": 2, "n_cut_off": 5}
    cell["scores"]["dq1"] = cell["scores"]["dq1"].assign(**counts)
    tables = evaluate(**cell)
    rate = tables["rate"].iloc[0]
    assert rate[["n_duplicates", "n_refused", "n_unanswered"]].tolist() == [30, 1, 1]
    assert "many duplicates" in rate["note"]
    assert tables["auc"]["note"].str.contains("many duplicates").all()
    queries = tables["queries"].set_index("query").loc[:, "n_replies":]
    assert queries.loc["dq1", :"tokens"].tolist() == [200, 0.1, 0.2, 0.5, 100]
    assert queries.loc["dq2", :"cut_off"].isna().all()


def test_majority_answers_are_checked_against_the_truth(make_cell):
    cell = make_cell(1, 4)
    cell["queries"][0] = cell["queries"][0].but(check="country")
    cell["scores"]["iq_a"]["majority"] = ["USA", "Peru", None, "Chad"]
    cell["labels"]["truth_country"] = ["United States", "Chile", "Mali", None]
    cell["labels"]["on_continent"] = [True, False, True, None]
    facts = evaluate(**cell)["facts"]
    assert facts["country_right"].tolist() == [True, False, pd.NA, pd.NA]
    assert facts["on_continent"].tolist() == [True, False, True, pd.NA]


def test_a_detector_that_scores_three_items_perfectly_is_not_the_best(make_cell):
    cell = make_cell(n_subjects=80)
    grounded = cell["labels"]["label"] == "grounded"
    three = [*grounded[grounded].index[:2], grounded[~grounded].index[0]]
    cell["scores"]["dq2"]["score"] = grounded.loc[three].astype(float)
    auc = evaluate(**cell)["auc"].set_index("detector")
    assert auc.loc["dq2", "auc"] == 1
    assert auc.loc[auc["best"], "coverage"].tolist() == [1]


@pytest.mark.parametrize(("n_subjects", "code"), [(1, "one_subject"), (3, "few_subjects")])
def test_few_subjects_widen_every_interval_unless_they_are_all_there_are(
    make_cell, n_subjects, code
):
    def intervals(whole):
        cells = [
            evaluate(**make_cell(n_subjects, 45, model=model, seed=seed), whole_population=whole)
            for seed, model in enumerate("ab")
        ]
        tables = [
            *(cells[0][name] for name in ("rate", "auc", "differences")),
            compare_models(cells),
        ]
        widths = [table.eval("ci_high - ci_low").iloc[0] for table in tables]
        return np.array(widths), cells[0]["rate"].iloc[0]

    (wide, sampled), (narrow, whole) = intervals(False), intervals(True)
    assert (wide > narrow).all()
    assert n_subjects > 1 or wide == pytest.approx([1, 1, 2, 2])
    assert (sampled["resampled"], whole["resampled"]) == ("subjects", "items")
    assert code in sampled["notes"]
    assert "whole_population" in sampled["note"]
    assert not whole["note"]


def test_questions_on_one_passage_count_as_one_subject(make_cell):
    def tables(by_passage):
        cell = make_cell(12, 5)
        items = cell["items"]
        if by_passage:
            questions = items["subject"] + " " + items["text"]
            cell["items"] = items.assign(context=items["subject"], subject=questions)
        return evaluate(**cell)

    topics, passages = tables(False), tables(True)
    for name in ("rate", "auc"):
        pd.testing.assert_frame_equal(topics[name], passages[name])


@pytest.mark.parametrize("known", [slice(None), slice(0, None, 2), slice(0, 3)])
def test_token_probabilities_are_baselines_however_many_items_have_them(make_cell, known):
    cell = make_cell(items_by="the user")
    cell["labels"].loc[:2, "label"] = "unknown"
    for name in ("logprob", "logprob_mean", "p_true"):
        table = cell["scores"]["iq_a"]
        cell["scores"][name] = table.assign(score=table["score"][known], tokens=0.0)
    auc = aucs(cell)
    kinds = auc.loc[["logprob", "logprob_mean", "p_true"], "kind"]
    assert kinds.tolist() == ["baseline", "baseline", "query"]
    assert auc.loc["iq_a", "beyond_length"] == "yes"
    echoes = known == slice(None)
    assert auc.loc["iq_a", "adds_to_baselines"] == ("no" if echoes else "yes")
