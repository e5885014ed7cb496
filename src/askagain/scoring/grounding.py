"""How far a context bears out each claim: a logistic model, fitted on people's labels.

`python benchmarks/grounding.py ../shared/data --refit` fits the weights anew.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import geometric_mean

from askagain.reading.reply import Reading, read_answer, stated_in
from askagain.scoring.claims import LEFT, UNHEARD
from askagain.scoring.documents import documents_of
from askagain.scoring.evidence import Evidence, Grounding, Support
from askagain.scoring.grounding_measures import Held, hold

WEIGHTS = Path(__file__).with_name("grounding_weights.json")

_WEAKEST_SHARE = 0.4  # of an answer's score. The rest is the geometric mean of its claims.
_SHORT = 8  # In a claim of more words, the nearest passage may be about something else.
_DOUBTFUL = 0.7  # A false alarm costs a glance, so a chance of three in ten is worth a mark.
_FEW_CLAIMS = 3
_MOST_NAMED = 10


def ground(question: str | None, answer: str, context: str) -> Support:
    """The answer's score by its context alone; None if it claims nothing."""
    reading = read_answer(answer, question)
    found = of_answer(ground_claims(question, claims_of(reading), context))
    return Support(found and found.score, Evidence(grounding=found))


def claims_of(reading: Reading) -> Sequence[str]:
    """Of data, the texts and numbers: yes, no and null are not written in a document."""
    if not reading.fields or reading.calls_tools:
        return reading.claims
    values = (value for value in reading.fields.values() if type(value) in (str, int, float))
    return [*map(str, values), *reading.claims]


def ground_claims(
    question: str | None, texts: Sequence[str], context: str
) -> list[Grounding | None]:
    """For each sentence of one answer. None for one that claims nothing."""
    return [
        one and judged(one, probability(one.measures)) for one in held(question, texts, context)
    ]


def held(question: str | None, texts: Sequence[str], context: str) -> list[Held | None]:
    documents = documents_of(context)
    claims = [" ".join(stated_in(text, question)) for text in texts]
    is_alone = sum(map(bool, claims)) <= _FEW_CLAIMS
    found = [hold(c, documents, question or "", is_alone) if c else None for c in claims]
    stated = list(filter(None, found))
    missing = sum(one.n_new * one.measures["share of its words missing"] for one in stated)
    share = missing / (sum(one.n_new for one in stated) or 1)
    for place, one in enumerate(stated):
        one.measures.update({"share of the answer missing": share, "opens the answer": not place})
    return found


def of_answer(claims: Sequence[Grounding | None]) -> Grounding | None:
    """With the evidence of its weakest claim, which also sets the most that it may score."""
    if not (stated := list(filter(None, claims))):
        return None
    weakest = min(stated, key=lambda claim: (claim.ceiling, claim.score))
    mean = geometric_mean(claim.score for claim in stated)
    score = min(c.score for c in stated) ** _WEAKEST_SHARE * mean ** (1 - _WEAKEST_SHARE)
    is_doubtful = any(claim.is_doubtful for claim in stated)
    return weakest._replace(score=round(min(score, weakest.ceiling), 12), is_doubtful=is_doubtful)


def probability(measures: Mapping[str, float], weights: Mapping[str, float] | None = None) -> float:
    """That a person would find nothing unsupported in the claim."""
    total = sum(w * measures[name] for name, w in (weights or _weights()).items())
    return 1 / (1 + math.exp(-total))


def judged(one: Held, score: float) -> Grounding:
    """The labels are of long answers with few plain contradictions, so those have a rule too."""
    is_plain, verdict = one.is_alone and one.n_new <= _SHORT, one.found.verdict
    lacks_value = one.measures["missing numbers, in prose"] or (one.is_alone and one.values)
    is_contradicted = bool(verdict == "contradicted" and (is_plain or lacks_value)) or (
        one.is_alone and one.measures["affirms a false field"] > 0
    )
    is_open = lacks_value or one.found.unread or (is_plain and verdict == "cannot tell")
    ceiling = LEFT["contradicted"] if is_contradicted else UNHEARD if is_open else 1.0
    missing = tuple((one.values or one.words)[:_MOST_NAMED])
    score = round(min(score, ceiling * (1 + score) / 2), 12)  # which keeps their order
    is_doubtful = score < _DOUBTFUL
    return Grounding(score, is_doubtful, is_contradicted, missing, one.nearest, ceiling)


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))["weights"]
