"""How detectors are shown: under readable names, and identical ones as one."""

import re

import pandas as pd

from askagain.reporting.wording import Row, known

# `learned` also reads length and position, so a high AUC says little about the model itself.
USES_FREE_SIGNALS = "learned"

_NAMES = {
    "iq": "Indirect questions",
    "dq": "Direct questions",
    "iq+dq": "Indirect and direct",
    "default": "Default formula",
    "iq_answer": "Self-consistency",
    "iq_answer_agreement": "Agreement among samples",
    "dq_own": "Self-verification",
    "dq_own_prob": "P(True)",
    "dq_gold": "Acceptance of the key",
    "dq_wrong": "Rejection of a wrong answer",
    "dq_all": "All direct questions",
    "p_true": "P(True), as logged",
    "logprob": "Sequence probability",
    "logprob_mean": "Mean token probability",
    "grounding": "Grounding in the context",
    "across_models": "Mean across models",
    "learned": "Fitted, with free signals",
    "learned_queries": "Fitted, queries only",
    "length": "Shortness",
    "position": "Earliness in the list",
}
# For any other detector, the first form that fits. {0} is the part in brackets, {name} its name.
_FORMS = {
    r"iq\+(.+)": "Indirect + {name}",
    r"(.+)_prob": "{name}, by probability",
    r"(?:iq_?)?(.+)_entropy": "Semantic entropy: {0}",
    r"(?:iq_?)?(.+)_agreement": "Samples agree on {0}",
    r".*(confidence)": "Stated confidence",
    r"iq_?(\d+)": "Indirect question {0}",
    r"iq_?(.+)": "Agreement on {0}",
    r"dq_?(\d+)": "Direct question {0}",
    r"dq_?(.+)": "Direct question: {0}",
}


def readable_name(detector: str) -> str:
    if detector in _NAMES:
        return _NAMES[detector]
    for pattern, form in _FORMS.items():
        if match := re.fullmatch(pattern, detector):
            inner = readable_name(match[1]) if "{name}" in form else ""
            return form.format(match[1].replace("_", " "), name=inner)
    return detector.replace("_", " ").capitalize()


def ids_of(row: Row) -> str:
    return str(row.get("ids", row["detector"]))


def name_of(row: Row) -> str:
    """A query that is scored by its probability goes by that name, such as P(True)."""
    by_probability = f"{row['detector']}_prob"
    is_twin = by_probability in ids_of(row).split(" = ")
    return readable_name(by_probability if is_twin else row["detector"])


def full_name(row: Row) -> str:
    """For a place with no heading to say that an AUC is not the model's self-knowledge."""
    caveat = f", {row['kind']}" if row["kind"] in ("baseline", "probe") else ""
    return f"{name_of(row)} ({ids_of(row)}{caveat})"


def without_twins(auc: pd.DataFrame) -> pd.DataFrame:
    """One row for detectors that score alike under every model of a task; `ids` names them all."""
    if auc.empty:
        return auc
    tasks = auc.reset_index(drop=True).groupby("task", sort=False)
    return pd.concat(_merged(rows) for _, rows in tasks)


def _merged(auc: pd.DataFrame) -> pd.DataFrame:
    evidence: dict[str, set[tuple[str, str]]] = {name: set() for name in auc["detector"]}
    for row in auc.loc[auc["auc"].notna(), ["model", "detector", "same_as"]].to_dict("records"):
        original = row["same_as"] if known(row["same_as"]) else row["detector"]
        evidence[row["detector"]].add((row["model"], original))
    twins: dict[object, list[str]] = {}
    for name, seen in evidence.items():
        twins.setdefault(frozenset(seen) or name, []).append(name)
    first = auc["detector"].map({name: same[0] for same in twins.values() for name in same})
    flags = auc[["own", "best"]].groupby([auc["model"], first]).transform("any")
    calibrated = auc.filter(like="calibrated_").groupby([auc["model"], first]).transform("first")
    ids = first.map({same[0]: " = ".join(same) for same in twins.values()})
    return auc.assign(ids=ids, **flags, **calibrated)[auc["detector"] == first]
