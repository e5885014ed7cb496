"""Each query's scores and their fixed ensembles. Nothing here sees a label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from askagain.config.queries import ITEM_SCORES, Query
from askagain.errors import UserError
from askagain.evaluation.joining import aligned, item_index
from askagain.scoring.default import GROUNDING, LOGPROB, Formula, Signals, shared_formula

Scores = Mapping[str, pd.DataFrame]

DEFAULT = "default"
# These come with the first answer. P(True) does not, even where a log has it already.
PROBABILITIES = ("logprob", "logprob_mean")
# A query's name becomes a column beside these.
RESERVED_NAMES = frozenset(
    {"iq", "dq", "dq_all", "learned", "learned_queries", "across_models", "length", "position"}
    | {DEFAULT, *ITEM_SCORES}
    | {"model", "task", "item_id", "subject", "context", "text", "label", "comparable", "evidence"}
)


@dataclass(frozen=True)
class Detector:
    name: str
    kind: str
    sources: tuple[str, ...] = ()  # the score tables that it draws on
    members: tuple[str, ...] = ()  # the detectors that it is the mean of
    probability: bool = False  # it claims to be the chance that the item is right


_OF_THE_ITEM = (
    Detector("logprob", "baseline", probability=True),
    Detector("logprob_mean", "baseline"),
    Detector("p_true", "query", probability=True),
    Detector("grounding", "baseline"),
)


def combine(
    items: pd.DataFrame, scores: Scores, queries: Sequence[Query], formula: Formula | None = None
) -> pd.DataFrame:
    """One column per query score and fixed ensemble, indexed by item_id in the items' order.

    `formula` holds `default` to a filter's signals, whatever these items have.
    """
    table = pd.DataFrame(index=item_index(items, "items"))
    for detector in fixed_detectors(scores, queries):
        if detector.name == DEFAULT:
            table[DEFAULT] = _default(items, table, queries, formula)
        elif detector.members:
            table[detector.name] = mean_score(table[list(detector.members)])
        else:
            table[detector.name] = _stored_score(scores, detector.name, table.index)
    return table


def own_ensemble(queries: Sequence[Query]) -> str:
    """The method's own detector: `iq+dq`, or `iq` or `dq` if there is only one kind of query.

    A task may choose `default` instead.
    """
    if any(query.for_default for query in queries):
        return DEFAULT
    forms = {query.form for query in in_ensembles(queries)}
    if not forms:
        raise UserError("The task has no query that is not a probe. Add one to its `queries`.")
    return "+".join(name for name, form in (("iq", "indirect"), ("dq", "direct")) if form in forms)


def mean_score(members: pd.DataFrame) -> pd.Series:
    """Each item's mean over the members that scored it; null if none did."""
    if members.shape[1] == 1:
        return members.iloc[:, 0]
    # 0.1 + 0.2 and 0.3 + 0.0 are a tie, and an AUC must not rank them by their last bit.
    return members.mean(axis=1).round(12)


def fixed_detectors(scores: Scores, queries: Sequence[Query]) -> list[Detector]:
    """The columns of `combine`. Members come before the ensembles that use them."""
    _check_names(queries)
    detectors = []
    for query in queries:
        for name in (name for name in query.score_names if name == query.name or name in scores):
            kind, claims = "probe" if query.probe else "query", _is_probability(query, name, scores)
            detectors.append(Detector(name, kind, (name,), probability=claims))

    # Where neither the server nor the log gives one, an empty row would only be in the way.
    free = [name for name in ITEM_SCORES if _has_scores(scores, name)]
    detectors += [replace(each, sources=(each.name,)) for each in _OF_THE_ITEM if each.name in free]

    fair = in_ensembles(queries)
    indirect, direct = _names(fair, "indirect"), _names(fair, "direct")
    if indirect:
        detectors.append(Detector("iq", "ensemble", indirect, indirect))
    if direct:
        detectors.append(Detector("dq", "ensemble", direct, direct))
    if indirect and direct:
        detectors.append(Detector("iq+dq", "ensemble", indirect + direct, ("iq", "dq")))
        detectors += [
            Detector(f"iq+{name}", "ensemble", (*indirect, name), ("iq", name)) for name in direct
        ]
    if (supports := _supports(fair)) or any(query.for_default for query in fair):
        verdicts = [q.second_score for q in fair if q.form == "direct" and q.second_score in scores]
        asked = (*supports, *verdicts) if "logprob" in free else supports or direct
        detectors.append(Detector(DEFAULT, "ensemble", asked))
    with_probes = _names([query for query in queries if not query.stated], "direct")
    if with_probes != direct:
        detectors.append(Detector("dq_all", "probe", with_probes, with_probes))
    return detectors


def _is_probability(query: Query, name: str, scores: Scores) -> bool:
    """A share of samples is none, and a probe's is not about the item."""
    by_tokens = name == query.second_score or query.by_prob
    has_tokens = query.form == "direct" and _has_scores(scores, query.second_score)
    return not query.probe and (query.stated or (by_tokens and has_tokens))


def _has_scores(scores: Scores, name: str) -> bool:
    return name in scores and bool(scores[name]["score"].notna().any())


def signals_of(items: pd.DataFrame, table: pd.DataFrame, queries: Sequence[Query]) -> list[Signals]:
    """Those of each item, from the queries' columns of `combine`."""
    fair = in_ensembles(queries)
    verdicts = [query.second_score for query in fair if query.form == "direct"]
    support = mean_score(table[list(_supports(fair))])
    p_true = mean_score(table.reindex(columns=[*verdicts, "p_true"]))
    logprob, grounding = (table.reindex(columns=[name])[name] for name in (LOGPROB, GROUNDING))
    wordy = items.get("wordy", [False] * len(items))
    return list(map(Signals, support, logprob, p_true, wordy, grounding))


def _default(
    items: pd.DataFrame, table: pd.DataFrame, queries: Sequence[Query], formula: Formula | None
) -> pd.Series:
    signals = signals_of(items, table, queries)
    formula = formula or shared_formula(signals)
    if {LOGPROB, GROUNDING}.isdisjoint(formula) and not _supports(in_ensembles(queries)):
        return table["dq"]  # With neither samples nor probabilities, verdicts are all there is.
    return pd.Series([row.score(formula) for row in signals], table.index, dtype=float)


def in_ensembles(queries: Sequence[Query]) -> list[Query]:
    return [query for query in queries if not query.probe and not query.stated]


def _supports(queries: Sequence[Query]) -> tuple[str, ...]:
    return tuple(query.name for query in queries if query.support)


def _names(queries: Sequence[Query], form: str) -> tuple[str, ...]:
    return tuple(query.name for query in queries if query.form == form)


def _check_names(queries: Sequence[Query]) -> None:
    taken = set(RESERVED_NAMES) | {name for query in queries for name in query.score_names[1:]}
    for query in queries:
        if query.name in taken or "+" in query.name:
            raise UserError(
                f"Query {query.name!r}: the results use that name for something else. Rename it."
            )
        taken.add(query.name)


def _stored_score(scores: Scores, name: str, ids: pd.Index) -> pd.Series:
    if name not in scores:
        raise UserError(f"scores/{name}: the query has no scores. Run the workflow again.")
    score = aligned(scores[name], ids, f"scores/{name}")["score"].astype(float)
    if (is_outside := (score.to_numpy() < 0) | (score.to_numpy() > 1 + 1e-9)).any():
        outside = score[is_outside]
        raise UserError(
            f"scores/{name}: item {outside.index[0]} scores {outside.iloc[0]}, outside 0..1. "
            "Delete the table and run again."
        )
    return score
