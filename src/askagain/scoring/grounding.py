"""How far a context bears out each claim: a logistic model, fitted on people's labels.

`python -m benchmarks.accuracy.grounding --refit` fits the weights anew.
"""

from collections.abc import Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

from askagain.bundle import PACKAGE
from askagain.comparing.mentions import keys_of_word, word_keys
from askagain.comparing.values import as_verdict
from askagain.logistic import Logistic, chance, logistic_in
from askagain.reading.answers import asks_yes_or_no, opening_word
from askagain.reading.fields import Path, path_name
from askagain.reading.json_replies import ASIDE
from askagain.reading.reply import Reading, read, read_answer, stated_in
from askagain.scoring.claims import UNHEARD
from askagain.scoring.default import DOUBTFUL
from askagain.scoring.documents import documents_of
from askagain.scoring.evidence import Grounding
from askagain.scoring.grounding_measures import Held, hold, measures_of

WEIGHTS = PACKAGE / "scoring" / "grounding_weights.json"

_WEAKEST_SHARE = 0.4  # of an answer's score. The rest is the geometric mean of its claims.
_SHORT = 8  # In a claim of more words, the nearest passage may be about something else.
_CLOSE = 0.7
_CONTRADICTED, _LACKING = 0.09, 0.45
_FEW_CLAIMS = 3
_MOST_NAMED = 10


class Grounded(NamedTuple):
    whole: Grounding | None  # None if the answer claims nothing
    parts: list[Grounding | None]  # for its sentences
    fields: dict[str, Grounding | None]


def ground(question: str | None, answer: str, sentences: Sequence[str], context: str) -> Grounded:
    """The reasons that are given for an answer are part of the whole, but its working is not."""
    reading, asked = read_answer(answer, question), question or ""
    values = {} if reading.calls_tools else _values(reading, context)
    # A field's name says what its value is of, and need not be in the documents.
    fields = {
        path_name(path): _claims(f"{asked} {name}", [claim], context)[0]
        for path, (name, claim) in values.items()
    }
    parts = _claims(asked, reading.claims if reading.fields else sentences, context)
    is_worked = reading is not read(answer, question)
    claims = _claims(asked, reading.claims, context) if is_worked else parts
    whole = of_answer([*claims, *_claims(asked, reading.reasons, context), *fields.values()])
    if (
        whole
        and reading.code
        and "".join(reading.code.lower().split()) not in "".join(context.lower().split())
    ):
        whole = _under(whole._replace(verdict="cannot tell"), UNHEARD)  # Any sign counts in code.
    return Grounded(whole, parts, fields)


def _values(reading: Reading, context: str) -> dict[Path, tuple[str, str]]:
    """Each field's name and claim. The model's reasons and its own flags are in no document."""
    found = {}
    for path, value in reading.fields.items():
        name = "".join([step for step in path if isinstance(step, str)][-1:]).replace("_", " ")
        if type(value) is bool and documents_of(context).words.issuperset(word_keys(name)):
            found[path] = "", f"{'not ' * (not value)}{name}"
        elif type(value) in (str, int, float) and value != "" and not ASIDE.search(name):
            found[path] = name, f"{name} {value}".strip()
    return found


def _claims(question: str, texts: Sequence[str], context: str) -> list[Grounding | None]:
    return [one and judged(one, logistic_in(WEIGHTS)) for one in held(question, texts, context)]


def held(question: str | None, texts: Sequence[str], context: str) -> list[Held | None]:
    documents = documents_of(context)
    claims = [" ".join(stated_in(text, question)) for text in texts]
    # A yes or no is no word to look up. By itself, it affirms or denies the question.
    is_bare = all(len(claim.split()) < 2 for claim in claims)
    claims = [_without_verdict(claim, question if is_bare else None) for claim in claims]
    is_alone = sum(map(bool, claims)) <= _FEW_CLAIMS
    found = [hold(c, documents, question or "", is_alone) if c else None for c in claims]
    stated = list(filter(None, found))
    shares = [one.measures["share of its words missing"] for one in stated]
    whole = fmean(shares, [len(one.new) or 1 for one in stated]) if stated else 0
    near = [one.measures["share in the nearest passage"] for one in stated]
    for at, one in enumerate(stated):  # What is made up mostly runs on for several sentences.
        beside = (near[max(at - 1, 0)] + near[min(at + 1, len(near) - 1)]) / 2
        one.measures.update(
            {
                "missing in the answer": whole,
                "borne out beside it": beside,
                "opens the answer": not at,
            }
        )
    return found


def _without_verdict(claim: str, question: str | None) -> str:
    if not (word := opening_word(claim)):
        return claim
    if question and asks_yes_or_no(question):
        return "not " * (not as_verdict(word)) + question.rstrip("? ").partition(" ")[2]
    return claim.partition(word)[2].lstrip(",.!;:*–—- ")


def of_answer(claims: Sequence[Grounding | None]) -> Grounding | None:
    """With the evidence of its weakest claim, which also sets the most that it may score."""
    if not (stated := list(filter(None, claims))):
        return None
    weakest = min(stated, key=lambda claim: (claim.ceiling, claim.score))
    mean = geometric_mean(claim.score for claim in stated)
    score = min(c.score for c in stated) ** _WEAKEST_SHARE * mean ** (1 - _WEAKEST_SHARE)
    return _under(
        weakest._replace(score=score), weakest.ceiling, any(c.is_doubtful for c in stated)
    )


def _under(found: Grounding, ceiling: float, is_doubtful: bool = False) -> Grounding:
    """Scores that reach a ceiling keep their order."""
    score = round(min(found.score, ceiling * (1 + found.score) / 2), 12)
    return found._replace(score=score, ceiling=ceiling, is_doubtful=is_doubtful or score < DOUBTFUL)


def judged(one: Held, model: Logistic) -> Grounding:
    """The labels are of long answers with few plain faults, so those also have a ceiling."""
    verdict, measures = one.found.verdict, measures_of(one, model.usual_words)
    of_a_number = any(mention.value for mention in one.found.missing[:1])
    is_copied = len(one.new) > 2 and measures["share in the nearest passage"] >= (
        _CLOSE if of_a_number else 1
    )
    is_plain = len(one.new) <= _SHORT and (one.is_alone or is_copied)
    lacks_number = measures["missing numbers, in prose"] > 0
    is_lacking = one.is_alone and (one.values or one.is_strange) and not measures["introduces"]
    is_opposed = measures["a word replaced"] or (one.is_alone and verdict == "contradicted")
    if (verdict == "contradicted" and (is_plain or lacks_number)) or (
        one.is_alone and measures["goes against a field"]
    ):
        verdict, ceiling = "contradicted", _CONTRADICTED
    elif is_opposed and not lacks_number:
        verdict, ceiling = "cannot tell", _LACKING if is_lacking else UNHEARD
    elif is_lacking or lacks_number:
        verdict, ceiling = "absent", _LACKING if is_lacking else UNHEARD
    elif one.found.unread or (is_plain and verdict == "cannot tell"):
        ceiling = UNHEARD
    else:
        verdict, ceiling = "absent", 1.0
    words = sorted(one.words, key=lambda word: {*keys_of_word(word.lower())} <= model.usual_words)
    missing = tuple((one.values or words)[:_MOST_NAMED])
    found = Grounding(chance(measures, model.weights), False, verdict, missing, one.nearest)
    return _under(found, ceiling)
