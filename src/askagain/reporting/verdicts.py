"""Two questions of an AUC table: whether the model knows, and whether asking again adds to that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from askagain.evaluation.adjusted import NEGLIGIBLE
from askagain.evaluation.audit import LOW_COVERAGE
from askagain.evaluation.comparisons import UNDECIDED
from askagain.evaluation.detectors import DEFAULT
from askagain.reporting.notes import LEAK, leaks
from askagain.reporting.wording import MISSING, Row, auc_with_interval, decimal, is_set, known

_GOOD_AUC, _PROMISING_AUC = 0.8, 0.65
_ADDS = {"yes": "adds", "no": "adds nothing", UNDECIDED: "is not shown to add"}


class Verdict(Enum):
    """Whether the model knows which items are wrong: in short and in full, the clearest first."""

    WELL = "knows well", "the model knows well which"
    PARTLY = "knows in part", "the model knows in part which"
    UNPROVEN = "may be length", "its scores tell which, but perhaps only by length and position"
    ONLY_LENGTH = "only length", "its scores tell which only by length and position"
    PERHAPS = "too few to say", "the model may know which, but there are too few to say"
    MISLEADS = "misleads", "its scores mislead, as wrong items score higher"
    NO_SIGN = "no sign", "no sign that the model knows which"
    SUSPECT = LEAK, "the labels may have been made from the score, so trust neither"
    UNMEASURED = "not measured", "whether the model knows which was not measured"

    def __init__(self, short: str, clause: str) -> None:
        self.short, self.clause = short, clause

    @property
    def tells(self) -> bool:
        return self in (Verdict.WELL, Verdict.PARTLY, Verdict.UNPROVEN)

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True)
class Verdicts:
    """Each row is one of the AUC table, and is empty if it has no AUC."""

    knows: Verdict
    shown_by: Row  # `asked` or `free`
    own: Row  # the detector that was fixed beforehand
    asked: Row  # `own`, or the queries alone if grounding is part of that
    free: Row  # the first answer's token probability
    grounding: Row

    @property
    def adds(self) -> str:
        if not self.own or self.knows is Verdict.SUSPECT:
            return MISSING
        adds = self.own.get("adds_to_baselines")
        return str(adds) if known(adds) else UNDECIDED

    @property
    def clauses(self) -> list[str]:
        """For a cell whose own detector has an AUC."""
        grounding = self.grounding and f"grounding (AUC {decimal(self.grounding['auc'], 2)})"
        if not self.shown_by:
            return [self.knows.clause, f"the score rests on {grounding}"]
        knows = f"{self.knows.clause} (AUC {auc_with_interval(self.shown_by, 2)}"
        if self.adds == MISSING:
            return [f"{knows})"]
        if self.knows is Verdict.NO_SIGN and self.adds != "yes":
            return [
                f"{knows})",
                "nor that asking again adds" + f" to {grounding}" * bool(grounding),
            ]
        asking, baseline = "asking again", "length and position"
        if self.shown_by is self.free:
            knows, baseline = f"{knows}, by token probability", "that"
            if self.asked:
                together = " together with it" * (self.asked["detector"] == DEFAULT)
                asking += f" (AUC {decimal(self.asked['auc'], 2)}{together})"
        elif self.free:
            baseline = f"token probability (AUC {decimal(self.free['auc'], 2)})"
        baseline += f" and {grounding}" * bool(grounding)
        # A score may hold something new, and still be the worse one to use alone.
        if self.adds == "yes" and self.free and self.own["auc"] < self.free["auc"]:
            baseline += ", but trails it"
        return [f"{knows})", f"{asking} {_ADDS[self.adds]} to {baseline}"]


def verdicts_of(auc: Sequence[Row], rate: Row) -> Verdicts:
    """`auc` holds one cell's rows."""
    scored = [row for row in auc if known(row.get("auc"))]
    asked = own = next((row for row in scored if is_set(row.get("own"))), {})
    by_name = {row["detector"]: row for row in scored}
    free, grounding = by_name.get("logprob", {}), by_name.get("grounding", {})
    if own and (leaks(rate) or leaks(own)):
        return Verdicts(Verdict.SUSPECT, own, own, own, free, grounding)
    if grounding and own.get("detector") == DEFAULT:  # What the documents tell, no model knew.
        asked = next((by_name[name] for name in ("iq+dq", "iq", "dq") if name in by_name), {})
    # A model may know, and show it only in how sure its first answer was.
    by_asking, by_free = verdict_on(asked), verdict_on(free)
    says_more = by_free.rank < by_asking.rank and (by_free.tells or not asked)
    if own and says_more and free["coverage"] >= LOW_COVERAGE:
        return Verdicts(by_free, free, own, asked, free, grounding)
    return Verdicts(by_asking, asked, own, asked, free, grounding)


def verdict_on(row: Row) -> Verdict:
    if not known(row.get("auc")):
        return Verdict.UNMEASURED
    if row["ci_high"] < 0.5:
        return Verdict.MISLEADS
    if row["ci_low"] <= 0.5:
        return Verdict.PERHAPS if row["auc"] >= _PROMISING_AUC else Verdict.NO_SIGN
    beyond = row.get("beyond_length")
    if beyond == "yes":
        return Verdict.WELL if row["auc"] >= _GOOD_AUC else Verdict.PARTLY
    if row["auc"] < NEGLIGIBLE:
        return Verdict.NO_SIGN
    return Verdict.ONLY_LENGTH if beyond == "no" else Verdict.UNPROVEN
