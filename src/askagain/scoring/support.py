"""How far the samples support one answer to a question."""

from collections.abc import Sequence
from statistics import fmean

from askagain.comparing.overlap import Content, given_by, overlap
from askagain.scoring.evidence import Evidence, SampleEvidence, Support
from askagain.scoring.samples import doubts, read_reply, why_no_samples

VERSION = 1


def score_support(question: str | None, answer: str, samples: Sequence[str]) -> Support:
    """The mean, over the samples, of how far each gives this answer."""
    ours = read_reply(answer, question)
    replies = [read_reply(sample, question) for sample in samples]
    if unscored := ours.why_unscored or why_no_samples(replies):
        listed = tuple(SampleEvidence(reply.text, reply.reading, None) for reply in replies)
        return Support(None, Evidence(listed, unscored=unscored))

    given = given_by(question or "")
    content = Content(ours.clauses, given)
    contents = {reply.clauses: Content(reply.clauses, given) for reply in replies if reply.clauses}
    supports = {clauses: overlap(content, theirs) for clauses, theirs in contents.items()}
    listed = tuple(
        SampleEvidence(
            reply.text, reply.reading, supports.get(reply.clauses, 0.0) if reply.counts else None
        )
        for reply in replies
    )
    counted = [sample.support for sample in listed if sample.support is not None]
    stated = [contents[reply.clauses].mentions for reply in replies if reply.clauses]
    leading = {key: content.mentions.by_key[key] for key in content.lead}
    found_in = {
        mention: sum(bool(theirs.find(key, mention)) for theirs in stated)
        for key, mention in leading.items()
    }
    rivals = [reply.clauses[0] for reply in replies if supports.get(reply.clauses, 1) <= 0.5]
    evidence = Evidence(
        listed,
        doubts(ours.reading, found_in, len(counted)),
        nearest=max(rivals, key=rivals.count, default=None),
    )
    # Rounding keeps equal scores equal, whatever the order of the samples.
    return Support(round(fmean(counted), 12), evidence)
