"""What the live study says about our settings: each question as a paired comparison."""

import pandas as pd
from paired import paired, show
from study_files import MODEL, SMALLER, detectors, screened, study, table
from study_trials import other_wordings, p_true_worded, reworded, round_trip
from support import holds_a_key

from askagain.comparing.agreement import same_answer
from askagain.evaluation.detectors import mean_score
from askagain.scoring.scores import score_query
from askagain.storage.tables import read_parquet
from askagain.workspace import RESULTS

_FAST_TOKENS = 32
_QUIZZES = ("quiz", "quiz-more", "quiz-unseen")


def print_answers() -> None:
    quiz, jeopardy, airports = map(detectors, ("quiz", "jeopardy", "airports"))
    references, hot = detectors("references"), detectors("airports-hot")["iq_name"]
    show("The study", overview())

    print_quizzes()

    own = {"jeopardy's iq+dq": jeopardy["iq+dq"], "quiz's default": quiz["default"]}
    show("The quiz's detector against the report's", paired(quiz, own))
    show("The same, labelled without our grader", paired(by_containment(quiz, "quiz"), own))

    for name in ("iq_answer", "iq_answer_agreement"):
        show(f"Temperature: {name}", paired(quiz, {"0.2": jeopardy[name], "1": quiz[name]}))
    names = {"0.2": airports["iq_name"], "1": hot}
    exists, named = (
        paired(each, names, whole_population=True) for each in (airports, by_name(airports))
    )
    show("Temperature: an airport's name, and whether it exists", exists)
    show("The same, and whether the first name is right", named)

    for scored, query in ((jeopardy, "dq_own"), (airports, "dq1")):
        share, prob = scored[query], scored[f"{query}_prob"]
        show(f"fast: {query}", paired(scored, {"sampled": share, "one call": prob}))
        ensembles = {"sampled": scored["iq+dq"], "one call": mean(scored["iq"], prob)}
        show(f"fast: iq+dq with {query}", paired(scored, ensembles))

    capped = {"48 tokens": references["iq_authors"], f"{_FAST_TOKENS}": cut_short()}
    show("fast: the limit on a list of authors", paired(references, capped))

    shown = ["iq+dq", "iq_authors", "dq1", "dq2", "dq3", "length"]
    show("References", paired(references, {name: references[name] for name in shown}))

    smaller = detectors("quiz", SMALLER)
    examiners = {
        f"{MODEL}: default": quiz["default"],
        f"{SMALLER}: support": smaller["iq_answer"],
        f"{SMALLER}: P(True)": smaller["dq_own_prob"],
        "across_models": smaller["across_models"],
    }
    show("A smaller model on the same answers", paired(quiz, examiners))

    trip = round_trip()
    with_trip = {
        "iq+dq": airports["iq+dq"],
        "with the round trip in iq": mean(mean(*_indirect(airports), trip), airports["dq"]),
        "the round trip alone": trip,
    }
    show("The round trip", paired(airports, with_trip))
    show("The same, and whether the first name is right", paired(by_name(airports), with_trip))
    free, support, p_true = quiz["logprob"], quiz["iq_answer"], quiz["dq_own_prob"]
    other = reworded()
    some = quiz[quiz.index.isin(other.index)]
    show(f"Support, {len(some)} questions", paired(some, {"the same": support, "reworded": other}))
    in_default = {"the same": quiz["default"], "reworded": mean(free, p_true, other)}
    show("The default detector on them", paired(some, in_default))


def print_quizzes() -> None:
    scored = pd.concat(map(detectors, _QUIZZES))
    show(f"What asking adds, on all {len(scored)} answers", paired(scored, by_calls(scored)))
    two_calls = mean(scored["logprob"], scored["dq_own_prob"])
    default = {"default": scored["default"]}
    show("What the samples add", paired(scored, {"2 calls": two_calls} | default))
    plain_labels = pd.concat(by_containment(detectors(task), task) for task in _QUIZZES)
    show("All, labelled without our grader", paired(plain_labels, default))

    alone = {
        name: pd.concat(p_true_worded(task, prompt) for task in _QUIZZES)
        for name, prompt in other_wordings().items()
    } | {"quiz's": scored["dq_own_prob"]}
    within = {name: mean(scored["logprob"], scored["iq_answer"], p) for name, p in alone.items()}
    held_out = scored[~screened(scored["subject"])]
    for title, some in (("all", scored), ("held-out", held_out)):
        show(f"P(True), {title}: {len(some)} answers", paired(some, alone))
        show("The default detector on them", paired(some, within))


def overview() -> pd.DataFrame:
    rows = {}
    for task in study().tasks:
        rate, own = table(task, "rate").iloc[0], table(task, "auc").query("own").iloc[0]
        rows[task] = {
            "items": rate["n_items"],
            **{name: rate[name] for name in ("n_grounded", "n_hallucinated", "rate")},
            **{f"rate_{side}": rate[f"ci_{side}"] for side in ("low", "high")},
            **{name: own[name] for name in ("detector", "auc", "ci_low", "ci_high", "coverage")},
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def by_calls(quiz: pd.DataFrame) -> dict[str, pd.Series]:
    free, support, p_true = quiz["logprob"], quiz["iq_answer"], quiz["dq_own_prob"]
    return {
        "logprob, 1 call": free,
        "logprob_mean, 1 call": quiz["logprob_mean"],
        "P(True) alone, 2 calls": p_true,
        "support alone, 4 calls": support,
        "logprob and P(True), 2 calls": mean(free, p_true),
        "logprob and support, 4 calls": mean(free, support),
        "default, 5 calls": quiz["default"],
        "learned, 5 calls and labels": quiz["learned"],
    }


def by_containment(quiz: pd.DataFrame, task: str) -> pd.DataFrame:
    gold = read_parquet(RESULTS.task(task, "subjects.parquet")).set_index("subject")["answers"]
    rows = ({"answer": row.reply, "gold": gold[row.subject]} for row in quiz.itertuples())
    return _labelled(quiz, list(map(holds_a_key, rows)))


def by_name(airports: pd.DataFrame) -> pd.DataFrame:
    """Most codes are some airport's by luck. This label asks whether the model knows which."""
    said = table("airports", "scores/iq_name").set_index("item_id")["readings"].str[0]
    truth = table("airports", "labels").set_index("item_id")["truth_name"]
    right = [
        isinstance(truth[item], str) and same_answer(said[item], truth[item], "name")
        for item in airports.index
    ]
    return _labelled(airports, right)


def cut_short() -> pd.Series:
    """The score of each list of authors as `fast` would cut it, if its tokens were equally long."""
    replies = table("references", "replies/iq_authors")
    kept = replies["text"].str.len() * (_FAST_TOKENS / replies["reply_tokens"]).clip(upper=1)
    texts = [text[: round(length)] for text, length in zip(replies["text"], kept, strict=True)]
    query = study().tasks["references"].query("iq_authors")
    scores = score_query(table("references", "items"), replies.assign(text=texts), query)[
        query.name
    ]
    whole = table("references", "scores/iq_authors")
    unread = [f"{each['n_unreadable'].sum() / len(replies):.1%}" for each in (whole, scores)]
    longer = (replies["reply_tokens"] > _FAST_TOKENS).mean()
    print(
        f"\nLists over {_FAST_TOKENS} tokens: {longer:.0%}. Unreadable: {', cut: '.join(unread)}."
    )
    return scores.set_index("item_id")["score"]


def mean(*scores: pd.Series) -> pd.Series:
    return mean_score(pd.concat(scores, axis=1))


def _indirect(airports: pd.DataFrame) -> list[pd.Series]:
    return [airports[q.name] for q in study().tasks["airports"].queries if q.form == "indirect"]


def _labelled(items: pd.DataFrame, right: list[bool]) -> pd.DataFrame:
    return items.assign(label=["grounded" if each else "hallucinated" for each in right])
