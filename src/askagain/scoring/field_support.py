"""How far the samples support each field of a reply that is JSON or calls tools."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from askagain.comparing.structure import counterparts, match_leaves
from askagain.reading.fields import Path, leaf_text, path_name
from askagain.reading.json_replies import ANSWER_KEYS, ASIDE
from askagain.reading.reply import Reading, read
from askagain.scoring.evidence import Doubt, Evidence, Field, Support, known_mean, listing

AsProse = Callable[[str, Sequence[str]], Support]

_SUPPORT = {"same": 1.0, "cannot tell": 0.5, "contradicted": 0.0, "absent": 0.0}
# The most that each kind of field can take from the score. Free text is worded anew each time.
_AT_STAKE = {"value": 1.0, "answer": 1.0, "free text": 0.4, "aside": 0.2}
_FEWEST_WORDS_OF_FREE_TEXT = 5
_LONGEST_QUOTE = 80


def score_fields(
    ours: Reading, samples: Sequence[Reading], question: str, as_prose: AsProse
) -> Support:
    """The weakest field decides, since one wrong argument makes a wrong call."""
    theirs = {
        s: dict(counterparts(ours.data, s.data, question)) if s.fields else {} for s in set(samples)
    }
    kinds = {path: _kind(path, value) for path, value in ours.fields.items()}
    if all(_AT_STAKE[kind] < 1 for kind in kinds.values()):
        kinds = dict.fromkeys(kinds, "answer")
    fields = {path: _of_field(ours, path, kinds[path], samples, theirs, as_prose) for path in kinds}
    parts = [(found, _AT_STAKE[kinds[path]]) for path, found in fields.items()]
    if ours.claims:  # "Let me look that up" is an aside, but a name or a number is a claim.
        around = as_prose("\n".join(ours.claims), ["\n".join(s.claims) or s.text for s in samples])
        is_claim = any(doubt.kind != "word" for doubt in around.evidence.doubts)
        parts.append((around, _AT_STAKE["answer" if is_claim else "aside"]))
    stakes = [stake for _, stake in parts]
    each = zip(*([one.support for one in part.evidence.samples] for part, _ in parts), strict=True)
    supports = {s: _combined(ones, stakes) for s, ones in zip(samples, each, strict=True)}
    listed = listing(samples, supports, {})
    named = tuple(Field(path_name(p), leaf_text(ours.fields[p]), *fields[p]) for p in fields)
    deciding = sorted((part for part, stake in parts if stake == 1), key=lambda p: p.score or 0)
    if unscored := next((part.evidence.unscored for part in deciding if part.score is None), None):
        return Support(None, Evidence(listed, unscored=unscored, fields=named))
    doubts = tuple(doubt for part in deciding for doubt in part.evidence.doubts)
    evidence = Evidence(listed, doubts, deciding[0].evidence.nearest, fields=named)
    return Support(_combined([part.score for part, _ in parts], stakes), evidence)


def _combined(scores: Sequence[float | None], stakes: Sequence[float]) -> float:
    left = [(stake, 1 - stake * (1 - (s or 0))) for s, stake in zip(scores, stakes, strict=True)]
    weakest = min(share for stake, share in left if stake == 1)
    return round(weakest * min((share for stake, share in left if stake < 1), default=1), 12)


def _kind(path: Path, value: Any) -> str:
    name = next((step.lower() for step in reversed(path) if isinstance(step, str)), "")
    found = value.split() if isinstance(value, str) else []
    if name in ANSWER_KEYS and found and len(path) == 1:
        return "answer"
    if name == "confidence" or (ASIDE.search(name) and len(found) > 2):
        return "aside"
    is_lower = 2 * sum(map(str.islower, found)) > len(found)
    is_prose = is_lower and len(found) >= _FEWEST_WORDS_OF_FREE_TEXT
    if found[1:] and read(value).code:
        return "answer"
    return "free text" if is_prose else "value"


def _of_field(
    ours: Reading,
    path: Path,
    kind: str,
    samples: Sequence[Reading],
    theirs: dict[Reading, dict[Path, Any]],
    as_prose: AsProse,
) -> Support:
    value = ours.fields[path]
    text = leaf_text(value)
    said = {s: leaf_text(found[path]) for s, found in theirs.items() if path in found}
    # A sample in prose may give the same answer, but it has not made the same call.
    in_words = not ours.calls_tools and not isinstance(value, dict | list)
    prose = {s for s in theirs if in_words and s.claims and not s.fields}
    name, alike = path_name(path), said if kind == "value" else {}
    supports = {s: _SUPPORT[match_leaves(value, theirs[s][path], name)] for s in alike}
    asked = [s for s in samples if s in prose or (s in said and kind != "value")]
    if asked:
        texts = [said.get(s, s.text) for s in asked]
        score, evidence = as_prose(text, texts)
        if score is None and evidence.cannot_judge:
            return Support(None, Evidence(listing(samples, {}, said), unscored=evidence.unscored))
        found = [one.support for one in evidence.samples]
        # What no sample has lowers the score of a text, and so each sample's part in it.
        known = [one for one in found if one is not None]
        scale = (score or 0) / (fmean(known) or 1) if known else 0
        for sample, other, support in zip(asked, texts, found, strict=True):
            supports[sample] = float(text == other) if support is None else min(1, support * scale)
    listed = listing(samples, supports, said)
    counted = [one.support for one in listed if one.support is not None]
    agreeing = sum(support > 0.5 for support in counted)
    name = f"{name} = {text[:_LONGEST_QUOTE]}".removeprefix(" = ")
    doubt = Doubt(name, agreeing, len(counted), "name" if kind == "value" else "word")
    rivals = Counter(said[s] for s in samples if s in said and supports[s] <= 0.5)
    nearest = max(rivals, key=rivals.__getitem__, default=None)
    doubts = (doubt,) if 2 * agreeing <= len(counted) else ()
    return Support(known_mean(counted), Evidence(listed, doubts, nearest))
