"""Which of an answer and its samples is borne out best."""

from askagain.case import Case
from askagain.scoring.cases import assess_case
from askagain.scoring.default import shared_formula


def best_reply(case: Case) -> str:
    """Each is scored against the others and the context. The earlier one wins a tie."""
    replies = [case.answer or "", *case.samples]
    signals = {}
    for at, reply in enumerate(replies):
        if reply not in signals:
            others = (*replies[:at], *replies[at + 1 :])
            signals[reply] = assess_case(
                Case(case.question, reply, others, context=case.context)
            ).signals
    formula = shared_formula(signals.values())
    scores = {r: one.score(formula) for r, one in signals.items() if not one.lacking(formula)}
    return max(scores, key=scores.__getitem__, default=replies[0])
