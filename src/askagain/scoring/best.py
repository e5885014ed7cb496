"""Which of an answer and its samples is borne out best."""

from askagain.case import Case
from askagain.scoring.cases import assess_case
from askagain.scoring.default import DOUBTFUL, shared_formula


def best_reply(case: Case) -> str:
    """Each is scored against the others and the context. The earlier one wins a tie.

    One that the documents bear out beats any that they do not, and so does a refusal.
    """
    replies, signals = [case.answer or "", *case.samples], {}
    for at, reply in enumerate(replies):
        if reply not in signals:
            others = Case(
                case.question, reply, (*replies[:at], *replies[at + 1 :]), context=case.context
            )
            signals[reply] = assess_case(others).signals
    formula = shared_formula(signals.values())

    def rank(reply: str) -> tuple[bool, float]:
        found, is_first = signals[reply], reply == replies[0]
        if found.lacking(formula):
            return is_first, -1
        return not found.grounding < DOUBTFUL, found.score(formula)

    return max(signals, key=rank)
