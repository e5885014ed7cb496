"""How far the samples support one answer to a question."""

from collections.abc import Sequence
from statistics import fmean

from askagain.comparing.judges import Judge, Pair
from askagain.comparing.mentions import mentions, opposite
from askagain.comparing.overlap import Content, given_by, overlap
from askagain.comparing.values import as_verdict, same_value
from askagain.reading.answers import opening_word, short_answer
from askagain.reading.choices import choices_in, picked
from askagain.scoring.evidence import Doubt, Evidence, SampleEvidence, Support
from askagain.scoring.samples import Reply, doubts, read_answer_first, why_no_samples

_CLAUSES_FOR_A_JUDGE = 2
_JUDGE_SHARE = 0.6


def score_support(
    question: str | None, answer: str, samples: Sequence[str], judge: Judge | None = None
) -> Support:
    """The mean, over the samples, of how far each gives this answer."""
    read = {text: read_answer_first(text, question) for text in {answer, *samples}}
    ours, replies = read[answer], [read[sample] for sample in samples]
    if unscored := ours.why_unscored or why_no_samples(replies):
        listed = tuple(SampleEvidence(reply.text, reply.reading, None) for reply in replies)
        return Support(None, Evidence(listed, unscored=unscored))

    given = given_by(question or "")
    stating = [reply for reply in replies if reply.clauses]
    contents = {reply: Content(reply.clauses, given) for reply in dict.fromkeys([ours, *stating])}
    supports: dict[Reply, float] = {}
    in_doubt = []
    for reply in dict.fromkeys(stating):
        if (same := _same(ours, reply, question or "")) is None:
            supports[reply] = overlap(contents[ours], contents[reply])
            in_doubt.append(reply)
        else:
            supports[reply] = float(same)
    verdicts: Sequence[float | None] = ()
    if judge and in_doubt:
        pairs = [Pair(_gist(reply), _gist(ours), question) for reply in in_doubt]
        verdicts = [verdict.value for verdict in judge.weigh("same_answer", pairs)]
        for reply, verdict in zip(in_doubt, verdicts, strict=True):
            if verdict is not None:
                supports[reply] += _JUDGE_SHARE * (verdict - supports[reply])

    listed = tuple(
        SampleEvidence(
            reply.text, reply.reading, supports.get(reply, 0.0 if reply.refused else None)
        )
        for reply in replies
    )
    counted = [sample.support for sample in listed if sample.support is not None]
    score = round(fmean(counted), 12)  # Equal scores stay equal, whatever the samples' order.
    rivals = [reply.clauses[0] for reply in stating if supports[reply] <= 0.5]
    agreeing = len(stating) - len(rivals)
    doubted: tuple[Doubt, ...] = ()
    if 2 * agreeing <= len(counted):
        leading = {key: contents[ours].mentions.by_key[key] for key in contents[ours].lead}
        found_in = {
            mention: sum(
                supports[reply] == 1 or bool(contents[reply].mentions.find(key, mention))
                for reply in stating
            )
            for key, mention in leading.items()
        }
        doubted = doubts(ours.reading, found_in, len(counted))
    nearest = max(rivals, key=rivals.count, default=None)
    return Support(score, Evidence(listed, doubted, nearest, verdicts=tuple(verdicts)))


def _same(ours: Reply, theirs: Reply, question: str) -> bool | None:
    """Whether they are the same text or value; None if the words must tell."""
    if ours.clauses == theirs.clauses:
        return True
    if choices := choices_in(question):
        letters = picked(ours.reading, choices), picked(theirs.reading, choices)
        if all(letters):
            return letters[0] == letters[1]
    first, second = ours.clauses[0], theirs.clauses[0]
    if (opening_word(first) is None) != (opening_word(second) is None):
        verdicts = _verdict(first, question), _verdict(second, question)
        if None not in verdicts:
            return verdicts[0] == verdicts[1]
    same = same_value(first, second) if _may_be_value(first) else None
    if same is None and " " in first + second and all(map(_has_digit, (first, second))):
        values = short_answer(first, question), short_answer(second, question)
        same = same_value(values[0], values[1]) if values[0] and values[1] else None
    return same


def _verdict(clause: str, question: str) -> bool | None:
    """To "Is Oslo in Norway?", "Oslo is in Norway" is a yes."""
    if (said := as_verdict(clause)) is not None:
        return said
    asked, stated = mentions(question).keys(), mentions(clause).keys()
    if not asked or any(key not in stated and opposite(key) not in stated for key in asked):
        return None
    return asked <= stated


def _may_be_value(text: str) -> bool:
    """Saves time. Numbers that are spelt out are matched as words are."""
    return len(text) < 7 or not text.replace(" ", "").removesuffix(".").isalpha()


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _gist(reply: Reply) -> str:
    return " ".join(reply.clauses[:_CLAUSES_FOR_A_JUDGE])
