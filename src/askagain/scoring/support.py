"""How far the samples support one answer to a question."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from askagain.comparing.identifiers import placeholders
from askagain.comparing.judges import Judge, Pair
from askagain.comparing.match import match
from askagain.comparing.mentions import mentions
from askagain.comparing.overlap import overlap
from askagain.comparing.short_answers import are_other_identifiers, is_short
from askagain.comparing.sources import verdict_on
from askagain.comparing.terms import stems
from askagain.comparing.values import as_verdict, same_value
from askagain.reading.answers import opening_word
from askagain.reading.choices import choices_in, picked
from askagain.reading.first_answer import short_answer
from askagain.reading.reply import Reading, read, read_answer
from askagain.reading.text import has_digit
from askagain.scoring.claims import LEFT, UNHEARD, Findings, source_of, why_no_samples
from askagain.scoring.evidence import CANNOT_JUDGE, Evidence, SampleEvidence, Support, listing
from askagain.scoring.field_support import score_fields
from askagain.scoring.sentence_support import of_passage, score_sentences

_CLAIMS_FOR_A_JUDGE = 2
_JUDGE_SHARE = 0.6
_MOST_CLAIMS_OF_AN_ANSWER, _MOST_CLAIMS_OF_A_SAMPLE = 3, 5
_DETAILS_SHARE = 0.25
# The words grade a short answer's support, within the band of its verdict.
_BANDS = {
    "same": (0.85, 1),
    "cannot tell": (0.35, 0.6),
    "absent": (0, 0.3),
    "contradicted": (0, 0.3),
}


def score_support(
    question: str | None, answer: str, samples: Sequence[str], judge: Judge | None = None
) -> Support:
    """The mean, over the samples, of how far each bears out all of this answer."""
    ours, *replies = (read_answer(text, question) for text in (answer, *samples))
    if unscored := ours.why_unscored or why_no_samples(replies):
        listed = tuple(SampleEvidence(reply.text, reply.summary, None) for reply in replies)
        return Support(None, Evidence(listed, unscored=unscored))
    if ours.fields:
        return score_fields(ours, replies, question or "", partial(score_support, question))
    findings = Findings(ours.claims, replies, question or "")
    stating = [reply for reply in dict.fromkeys(replies) if reply.prose]
    decided = {reply: _same(ours, reply, question or "") for reply in stating}
    supports, verdicts = _supports(ours, decided, findings, question, judge)
    is_bare = _is_bare(ours)
    settled = {r for r, same in decided.items() if same is False or (same and is_bare)}
    is_program = any(map(str.isalpha, ours.code))  # which may look like a formula
    unsettled = [r for r in replies if r.prose and (r not in settled or (is_program and r.code))]
    unjudged = [r for r in unsettled if _is_beyond_us(ours, r, findings, supports[r])]
    supports |= dict.fromkeys(unjudged, LEFT["cannot tell"])
    disputed = {r: said for r in stating if (said := _against_a_reason(ours, r, question))}
    supports |= {reply: supports[reply] * LEFT["contradicted"] for reply in disputed}
    listed = listing(replies, supports, {})
    counted = [sample.support for sample in listed if sample.support is not None]
    if 2 * len(unjudged) > len(counted) and not verdicts:
        return Support(None, Evidence(listed, unscored=CANNOT_JUDGE[bool(ours.code)]))

    score = fmean(counted)
    if _is_passage(ours, stating):
        mean, evidence = of_passage(score_sentences(question, ours.claims, samples), listed)
        dissent = sum(decided.get(reply) is False for reply in replies) / len(counted)
        return Support(round((mean or 0) * (1 - dissent), 12), evidence)
    # One answer may be the same in other words: B for "Carbon dioxide", or JFK.
    agreeing = [r for r in replies if is_bare and supports.get(r, 0) > UNHEARD]
    same = [r for r in agreeing if decided[r] or findings.lacks_all(r)]
    unheard = score > 0 and not same and findings.unheard
    dissenting = (r for r in replies if r.prose and supports[r] <= LEFT["cannot tell"])
    rivals = [disputed.get(reply) or _first_difference(ours, reply) for reply in dissenting]
    is_doubted = unheard or 2 * sum(support > 0.5 for support in counted) <= len(counted)
    doubts = findings.doubts(same) if is_doubted else ()
    nearest = max(rivals, key=rivals.count, default=None)
    evidence = Evidence(listed, doubts, nearest, verdicts=verdicts)
    # Rounding keeps equal scores equal, whatever the samples' order.
    return Support(round(score * (UNHEARD if unheard else 1), 12), evidence)


def _supports(
    ours: Reading,
    decided: dict[Reading, bool | None],
    findings: Findings,
    question: str | None,
    judge: Judge | None,
) -> tuple[dict[Reading, float], tuple[float | None, ...]]:
    """Each sample's support, and the judge's verdicts on those that no value decides."""
    supports = {}
    for reply, same in decided.items():
        if same is None:
            supports[reply] = _by_words(ours, reply, question or "", findings)
        elif same and not _is_bare(ours):
            lacking = sum(mention.weight for mention in findings.missing[reply])
            share = lacking / sum(m.weight for c in ours.claims for m in mentions(c).values())
            supports[reply] = (1 - _DETAILS_SHARE * share) * findings.left(reply)
        else:
            supports[reply] = float(same)
    in_doubt = [reply for reply, same in decided.items() if same is None]
    if not judge or not in_doubt:
        return supports, ()
    pairs = [Pair(_gist(reply), _gist(ours), question) for reply in in_doubt]
    verdicts = tuple(verdict.value for verdict in judge.weigh("same_answer", pairs))
    for reply, verdict in zip(in_doubt, verdicts, strict=True):
        if verdict is not None:
            supports[reply] += _JUDGE_SHARE * (verdict - supports[reply])
    return supports, verdicts


def _against_a_reason(ours: Reading, theirs: Reading, question: str | None) -> str:
    """What the sample says instead. It may give other reasons, but not contradict ours."""
    for reason in ours.reasons:
        source = source_of(read(theirs.text, question))
        if match(reason, source, question or "", as_prose=True).verdict == "contradicted":
            return (source.nearest(reason) or source.claims)[0]
    return ""


def _by_words(ours: Reading, theirs: Reading, question: str, findings: Findings) -> float:
    if not (is_short(ours.claims) and is_short(theirs.prose)) or findings.is_unread(theirs):
        if all(map(source_of(theirs).lacks, ours.claims)):
            return 0.0
        return findings.left(theirs) * overlap(source_of(ours), source_of(theirs), question)
    said, other = stems(ours.claims[0]), stems(theirs.prose[0])
    low, high = _BANDS[findings.matches[theirs][0].verdict]
    return low + (high - low) * len(said & other) / (len(said | other) or 1)


def _is_passage(ours: Reading, samples: Sequence[Reading]) -> bool:
    """Whether no one claim is the answer, in it or in the samples."""
    are_long = all(len(sample.prose) > _MOST_CLAIMS_OF_A_SAMPLE for sample in samples)
    is_long = len(ours.claims) > _MOST_CLAIMS_OF_AN_ANSWER
    return not ours.code and (is_long or (are_long and not is_short(ours.claims)))


def _is_bare(reply: Reading) -> bool:
    """Whether it states one value or name and no more."""
    return is_short(reply.claims) and not (opening_word(reply.claims[0]) and " " in reply.claims[0])


def _is_beyond_us(ours: Reading, reply: Reading, findings: Findings, support: float) -> bool:
    if ours.code and reply.code and not findings.names_another(reply):
        return _unspaced(ours.code) != _unspaced(reply.code)
    return support > LEFT["contradicted"] and findings.is_unread(reply)


def _unspaced(code: str) -> list[tuple[int, str]]:
    lines = filter(str.strip, code.rstrip("; \n").split("\n"))
    return [(len(line) - len(line.lstrip()), "".join(line.split())) for line in lines]


def _same(ours: Reading, theirs: Reading, question: str) -> bool | None:
    """Whether their answers are the same choice, verdict or value; None if the words must tell."""
    if ours.claims == theirs.prose and ours.code == theirs.code:
        return not any(placeholders(claim, question) for claim in ours.claims)
    if choices := choices_in(question):
        letters = picked(" ".join(ours.claims), choices), picked(" ".join(theirs.prose), choices)
        if all(letters):
            return letters[0] == letters[1]
    first, second, on_question = ours.claims[0], theirs.prose[0], partial(verdict_on, question)
    if (opening_word(first) is None) != (opening_word(second) is None):
        verdicts = [(as_verdict if opening_word(c) else on_question)(c) for c in (first, second)]
        if None not in verdicts:
            return verdicts[0] == verdicts[1]
    same = same_value(first, second)
    if same is None and " " in first + second and all(map(has_digit, (first, second))):
        first, second = short_answer(first, question) or "", short_answer(second, question) or ""
        same = same_value(first, second) if first and second else None
    return same and not are_other_identifiers(first.rstrip("."), second.rstrip("."), question)


def _first_difference(ours: Reading, theirs: Reading) -> str:
    return next((claim for claim in theirs.prose if claim not in ours.claims), theirs.prose[0])


def _gist(reply: Reading) -> str:
    return " ".join(reply.prose[:_CLAIMS_FOR_A_JUDGE])
