"""How far a context bears out each claim: a logistic model, fitted on people's labels.

`python benchmarks/grounding.py ../shared/data --refit` fits the weights anew.
"""

from collections.abc import Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

from askagain.bundle import PACKAGE
from askagain.logistic import Measures, chance, weights_in
from askagain.reading.fields import Path, path_name
from askagain.reading.json_replies import ASIDE
from askagain.reading.reply import Reading, read, read_answer, stated_in
from askagain.scoring.claims import UNHEARD
from askagain.scoring.documents import documents_of
from askagain.scoring.evidence import Grounding
from askagain.scoring.grounding_measures import Held, hold

WEIGHTS = PACKAGE / "scoring" / "grounding_weights.json"

_WEAKEST_SHARE = 0.4  # of an answer's score. The rest is the geometric mean of its claims.
_SHORT = 8  # In a claim of more words, the nearest passage may be about something else.
_DOUBTFUL = 0.7  # A false alarm costs a glance, so a chance of three in ten is worth a mark.
_CONTRADICTED, _LACKING = 0.09, 0.45
_FEW_CLAIMS = 3
_MOST_NAMED = 10


class Grounded(NamedTuple):
    whole: Grounding | None  # None if the answer claims nothing
    parts: list[Grounding | None]  # for its sentences
    fields: dict[str, Grounding | None]


def ground(question: str | None, answer: str, sentences: Sequence[str], context: str) -> Grounded:
    """The working that leads up to an answer is no part of the whole."""
    reading, asked = read_answer(answer, question), question or ""
    values = {} if reading.calls_tools else _values(reading)
    # A field's name says what its value is of, and need not be in the documents.
    fields = {
        path_name(path): _claims(f"{asked} {name}", [f"{name} {value}".strip()], context)[0]
        for path, (name, value) in values.items()
    }
    parts = _claims(asked, reading.claims if reading.fields else sentences, context)
    is_worked = reading is not read(answer, question)
    claims = _claims(asked, reading.claims, context) if is_worked else parts
    return Grounded(of_answer([*claims, *fields.values()]), parts, fields)


def _values(reading: Reading) -> dict[Path, tuple[str, str]]:
    """Yes, no and null are not written in a document, and nor is the model's reasoning."""
    names = {path: "".join([s for s in path if isinstance(s, str)][-1:]) for path in reading.fields}
    return {
        path: (names[path].replace("_", " "), str(value))
        for path, value in reading.fields.items()
        if type(value) in (str, int, float) and value != "" and not ASIDE.search(names[path])
    }


def _claims(question: str, texts: Sequence[str], context: str) -> list[Grounding | None]:
    return [one and judged(one, weights_in(WEIGHTS)) for one in held(question, texts, context)]


def held(question: str | None, texts: Sequence[str], context: str) -> list[Held | None]:
    documents = documents_of(context)
    claims = [" ".join(stated_in(text, question)) for text in texts]
    is_alone = sum(map(bool, claims)) <= _FEW_CLAIMS
    found = [hold(c, documents, question or "", is_alone) if c else None for c in claims]
    stated = list(filter(None, found))
    shares = [one.measures["share of its words missing"] for one in stated]
    whole = fmean(shares, [one.n_new or 1 for one in stated]) if stated else 0
    for at, one in enumerate(stated):  # What is made up mostly runs on for several sentences.
        beside = (shares[max(at - 1, 0)] + shares[min(at + 1, len(shares) - 1)]) / 2
        one.measures.update(
            {
                "missing in the answer": whole,
                "missing beside it": beside,
                "opens the answer": not at,
            }
        )
    return found


def of_answer(claims: Sequence[Grounding | None]) -> Grounding | None:
    """With the evidence of its weakest claim, which also sets the most that it may score."""
    if not (stated := list(filter(None, claims))):
        return None
    weakest = min(stated, key=lambda claim: (claim.ceiling, claim.score))
    mean = geometric_mean(claim.score for claim in stated)
    score = min(c.score for c in stated) ** _WEAKEST_SHARE * mean ** (1 - _WEAKEST_SHARE)
    is_doubtful = any(claim.is_doubtful for claim in stated)
    return weakest._replace(
        score=round(min(score, weakest.ceiling * (1 + score) / 2), 12), is_doubtful=is_doubtful
    )


def judged(one: Held, weights: Measures) -> Grounding:
    """The labels are of long answers with few plain faults, so those also have a ceiling."""
    verdict, measures, score = one.found.verdict, one.measures, chance(one.measures, weights)
    is_copied = one.n_new > 2 and measures["share in the nearest passage"] == 1
    is_plain = one.n_new <= _SHORT and (one.is_alone or is_copied)
    lacks_number = measures["missing numbers, in prose"] > 0
    is_lacking = one.is_alone and (one.values or one.is_strange) and not measures["introduces"]
    if (verdict == "contradicted" and (is_plain or lacks_number)) or (
        one.is_alone and measures["goes against a field"]
    ):
        verdict, ceiling = "contradicted", _CONTRADICTED
    elif is_lacking or lacks_number:
        verdict, ceiling = "absent", _LACKING if is_lacking else UNHEARD
    elif one.found.unread or (is_plain and verdict == "cannot tell"):
        ceiling = UNHEARD
    else:
        verdict, ceiling = "absent", 1.0
    missing = tuple((one.values or one.words)[:_MOST_NAMED])
    score = round(min(score, ceiling * (1 + score) / 2), 12)  # which keeps their order
    return Grounding(score, score < _DOUBTFUL, verdict, missing, one.nearest, ceiling)
