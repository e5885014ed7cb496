"""Putting references to a list of catalogues."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice

from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.utils import default_process

from askagain.inputs.citations import other_readings
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.labelling.catalogues.remote import RemoteCatalogue

Source = LocalCatalogue | RemoteCatalogue

_MOST_READINGS_SEARCHED = 4  # of a citation, where each search has a price


def search(references: Sequence[Reference], sources: Sequence[Source]) -> list[Lookup]:
    """Of each citation's readings, the one that the catalogues bear out best.

    Where authors or a year are cited, the search goes on until a record has those too.
    """
    likeliest = list(map(Lookup, references))
    for source in sources:
        source.identify([one for one in likeliest if one.reading.doi and not one.identified])
    _consult(likeliest, sources)
    with ExitStack() as stack:
        local = [one for one in sources if isinstance(one, LocalCatalogue)]
        indexes = [stack.enter_context(source.by_title()) for source in local]
        found = [_best(one, indexes) for one in likeliest]
        if remote := [source for source in sources if source not in local]:
            # The likeliest title may have been the wrong words to search for.
            further = [
                (at, Lookup(other, exact=True))
                for at, one in enumerate(likeliest)
                if one.reading.written and not found[at].settled()
                for other in islice(other_readings(one.reading), _MOST_READINGS_SEARCHED)
            ]
            _consult([one for _, one in further], remote)
            for at, one in further:
                likeliest[at].consider(one.seen)
                likeliest[at].gaps += [] if found[at].matches() else one.gaps
            for at in {at for at, _ in further}:
                found[at] = _best(likeliest[at], indexes)
    return found


def _consult(lookups: Sequence[Lookup], sources: Sequence[Source]) -> None:
    wanted = [lookup for lookup in lookups if lookup.title.everything]
    # Caches come first, so that no budget goes on a title that a later service has already found.
    for source in sources:
        if isinstance(source, RemoteCatalogue):
            for lookup in wanted:
                if not lookup.settled():
                    source.recall(lookup)
    for source in sources:
        if waiting := [lookup for lookup in wanted if not lookup.settled()]:
            source.consult(waiting)


def _best(first: Lookup, indexes: Sequence[Callable[[str], list[Record]]]) -> Lookup:
    """Any record counts whose title stands in the citation, whichever search brought it."""
    if not first.reading.written or first.settled():
        return first
    written = default_process(first.reading.written)
    seen = [one for one in first.seen if partial_ratio(default_process(one.title), written) > 75]
    records = cache(lambda title: [*seen, *(one for index in indexes for one in index(title))])
    readings = [first]
    for other in other_readings(first.reading, records):
        one = Lookup(other, first.answered, first.gaps, True, first.identified, first.lack_doi)
        one.consider(records(other.title))
        readings += [one] if one.proofs() and _is_credible(one, first.reading.title) else []
    readings[1:] = sorted(readings[1:], key=lambda one: -len(one.reading.title))
    return max(
        readings, key=lambda one: (one.settled(), bool(one.by_its_authors()), bool(one.matches()))
    )


def _is_credible(other: Lookup, likeliest: str) -> bool:
    """Some field of any citation is the whole title of some other work, such as "Nature"."""
    title = other.reading.title
    overlaps = likeliest in title or (title in likeliest and len(title) > len(likeliest) / 2)
    is_telling = len(other.title.everything) > 3 and not other.has_other_authors()
    is_whole = not other.reading.venue and not other.reading.authors
    return bool(other.by_its_authors() or (likeliest and overlaps) or is_telling or is_whole)
