"""Labelling titles by whether a catalogue has them."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from askagain.comparing.same_title import parse_title
from askagain.identity import fingerprint
from askagain.labelling.catalogues.fair_sample import fair_stretch
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup
from askagain.labelling.catalogues.remote import RemoteCatalogue

_COLUMNS = {"label": "str", "evidence": "str", "comparable": "bool", "note": "str"}
_NO_WORDS = ("unknown", "", False, "Some items hold no word to look up.")
_NOT_COMPREHENSIVE = (
    "No catalogue is comprehensive, so no title can be called invented: add `openalex` to "
    "`catalogues`, or mark a local file with `complete: true`."
)

log = logging.getLogger(__name__)

Catalogue = LocalCatalogue | RemoteCatalogue


def label_references(
    items: pd.DataFrame,
    catalogues: Sequence[Mapping[str, Any]],
    *,
    cache: Path,
    writer: str,
    online: bool,
    seed: int,
) -> tuple[pd.DataFrame, float | None]:
    """The labels, and the Unix time from which a rerun is worth it (None: nothing is pending)."""
    sources: list[Catalogue] = [
        RemoteCatalogue(entry, cache=Path(cache), writer=writer, online=online)
        if entry.get("service")
        else LocalCatalogue(entry)
        for entry in catalogues
    ]
    # A title's place does not depend on the other titles, so a rerun carries on where this ends.
    order = sorted(set(items["text"]), key=lambda text: fingerprint(seed, text))
    by_text = {text: Lookup(title) for text in order if (title := parse_title(text)).everything}
    lookups = list(by_text.values())
    _look_up(lookups, sources)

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

    rows = {}
    for place, (text, lookup) in enumerate(by_text.items()):
        label, evidence = _verdict(lookup, names, comprehensive)
        comparable = place < fair and label != "unknown"
        rows[text] = label, evidence, comparable, "" if comparable else note
    labels = pd.DataFrame(
        [rows.get(text, _NO_WORDS) for text in items["text"]], columns=list(_COLUMNS)
    ).astype(_COLUMNS)
    labels.insert(0, "item_id", items["item_id"].astype("str").array)
    # Due at once even on a spent budget: an early rerun costs one refused request.
    pending = any(gap.pending for lookup in unsettled for gap in lookup.gaps)
    return labels, time.time() if pending else None


def _look_up(lookups: Sequence[Lookup], sources: Sequence[Catalogue]) -> None:
    # Caches come first, so that no budget goes on a title that a later service has already found.
    for source in sources:
        if isinstance(source, RemoteCatalogue):
            for lookup in lookups:
                if not lookup.proof():
                    source.recall(lookup)
    for source in sources:
        source.consult([lookup for lookup in lookups if not lookup.proof()])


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
