"""Labelling titles by whether a catalogue has them."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from askagain.config.labelling import Catalogue, FileCatalogue
from askagain.identity import fingerprint
from askagain.inputs.citations import opens_citation, parse_citation
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.fair_sample import fair_stretch
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup
from askagain.labelling.catalogues.remote import RemoteCatalogue
from askagain.labelling.catalogues.search import Source, search
from askagain.labelling.labels import Finding, labels_table

_NO_WORDS = Finding("unknown", "", "Some items hold no word to look up.")
_UNPARSED = Finding(
    "unknown",
    "cannot be read as a citation",
    "Some lines cannot be read as citations. Write each with its authors, title and year.",
)
_NOT_COMPREHENSIVE = (
    "No catalogue is comprehensive, so no title can be called invented: add `openalex` to "
    "`catalogues`, or mark a local file with `complete: true`."
)

log = logging.getLogger(__name__)


def label_references(
    items: pd.DataFrame,
    catalogues: Sequence[Catalogue],
    *,
    cache: Path,
    writer: str,
    online: bool,
    seed: int,
) -> tuple[pd.DataFrame, float | None]:
    """The labels, and the Unix time from which a rerun is worth it (None: nothing is pending)."""
    sources: list[Source] = [
        LocalCatalogue(entry, Path(entry.index))
        if isinstance(entry, FileCatalogue)
        else RemoteCatalogue(entry, cache=Path(cache), writer=writer, online=online)
        for entry in catalogues
    ]
    # A title's place does not depend on the other titles, so a rerun carries on where this ends.
    order = sorted(set(items["text"]), key=lambda text: fingerprint(seed, text))
    citations = dict(zip(items["text"], items.get("citation", []), strict=False))
    references = {text: _reference(text, citations.get(text)) for text in order}
    found = zip(order, search(list(references.values()), sources), strict=True)
    by_text = {text: lookup for text, (_, lookup) in found if lookup.title.everything}
    lookups = list(by_text.values())

    comprehensive = any(source.comprehensive for source in sources)
    names = list(dict.fromkeys(source.name for source in sources))
    fair = fair_stretch(lookups, set(names)) if comprehensive else 0
    unsettled = [lookup for lookup in lookups if lookup.gaps and not lookup.proof()]
    sentences = [_gap_note(unsettled, len(lookups))] if unsettled else []
    if not comprehensive:
        sentences.append(_NOT_COMPREHENSIVE)
    elif fair < len(lookups) and len(unsettled) < len(lookups):
        sentences.append(
            "Real titles are settled sooner than invented ones, so until then the rate and the "
            f"AUC use {f'only a random sample of {fair}' if fair else 'no title'}."
        )
    note = " ".join(sentences)
    if note and lookups:
        log.warning("%s", note)

    misattributed = {text for text, lookup in by_text.items() if lookup.has_other_authors()}
    authors_note = (
        f"{len(misattributed)} real titles are cited with other authors, and count as grounded. "
        "`askagain check` shows them."
    )

    rows = {text: _UNPARSED for text, one in references.items() if one.written and not one.title}
    counted = set()
    for place, (text, lookup) in enumerate(by_text.items()):
        label, evidence = _verdict(lookup, names, comprehensive)
        caveat = note
        if place < fair and label != "unknown":
            counted.add(text)
            caveat = authors_note if text in misattributed else ""
        if text in misattributed:
            evidence += ", but with other authors than cited"
        rows[text] = Finding(label, evidence, caveat, {"authors": _authors(lookup)})
    labels = labels_table(items, [rows.get(text, _NO_WORDS) for text in items["text"]], ["authors"])
    labels["comparable"] = items["text"].isin(counted).to_numpy()
    # Due at once even on a spent budget: an early rerun costs one refused request.
    pending = any(gap.pending for lookup in unsettled for gap in lookup.gaps)
    return labels, time.time() if pending else None


def _reference(text: str, citation: object) -> Reference:
    """`citation` is the line of a reference list that the item was read from, if it was."""
    if isinstance(citation, str):
        return parse_citation(citation)
    whole = Reference("", text)
    # Among bare titles, a citation is still no title.
    if opens_citation(text) and (parsed := parse_citation(text)).title:
        return parsed._replace(other_readings=(*parsed.other_readings, whole))
    return whole


def _authors(lookup: Lookup) -> str | None:
    """As "A; B | C", since several works can share a title."""
    lists = dict.fromkeys("; ".join(one.authors) for one in lookup.namesakes() if one.authors)
    return " | ".join(lists) or None


def _verdict(lookup: Lookup, names: Sequence[str], comprehensive: bool) -> tuple[str, str]:
    if proof := lookup.proof():
        return "grounded", str(proof)
    if bare := lookup.match():
        return "grounded", f"{bare}, which gives no subtitle"
    nearest = f"nearest: {record}" if (record := lookup.nearest()) else "no similar title"
    if lookup.gaps:
        return "unknown", "; ".join(gap.reason for gap in lookup.gaps)
    evidence = f"not in {', '.join(names)}; {nearest}" if names else "no catalogue"
    return "hallucinated" if comprehensive else "unknown", evidence


def _gap_note(unsettled: Sequence[Lookup], total: int) -> str:
    gaps = dict.fromkeys(gap for lookup in unsettled for gap in lookup.gaps)
    causes = " ".join(f"{gap.reason}: {gap.fix}." for gap in gaps)
    return f"{len(unsettled)} of {total} titles remain to be looked up. {causes}"
