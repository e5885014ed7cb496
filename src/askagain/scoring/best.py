"""Which of an answer and its samples is borne out best."""

from askagain.case import Case
from askagain.scoring.cases import assess_case
from askagain.scoring.default import shared_formula


def best_reply(case: Case) -> str:
    """Each is scored against the others and the context. Ties go by context, and then order."""
    replies = [case.answer or "", *case.samples]
    signals = {}
    for at, reply in enumerate(replies):
        if reply not in signals:
            others = (*replies[:at], *replies[at + 1 :])
            signals[reply] = assess_case(
                Case(case.question, reply, others, context=case.context)
            ).signals
    formula = shared_formula(signals.values())
    scored = {reply: one for reply, one in signals.items() if not one.lacking(formula)}
    ranks = {reply: (one.score(formula), one.score(formula[-1:])) for reply, one in scored.items()}
    return max(ranks, key=ranks.__getitem__, default=replies[0])
