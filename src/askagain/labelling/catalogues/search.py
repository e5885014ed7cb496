"""Putting references to a list of catalogues."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from askagain.comparing.same_title import parse_title
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup
from askagain.labelling.catalogues.remote import RemoteCatalogue

Source = LocalCatalogue | RemoteCatalogue


class Searched(NamedTuple):
    reading: Reference  # of a citation's readings, the one that the catalogues bear out best
    lookup: Lookup


def search(references: Sequence[Reference], sources: Sequence[Source]) -> list[Searched]:
    """Where authors or a year are cited, the search goes on until a record has those too."""

    def start(reading: Reference, exact: bool) -> Searched:
        title = parse_title(reading.title)
        return Searched(
            reading, Lookup(title, authors=reading.authors, year=reading.year, exact=exact)
        )

    likeliest = [start(reference, exact=False) for reference in references]
    _consult((one.lookup for one in likeliest), sources)
    others = [
        [] if lookup.settled() else [start(other, exact=True) for other in reading.other_readings]
        for reading, lookup in likeliest
    ]
    _consult((one.lookup for readings in others for one in readings), sources)
    return [_best(first, rest) for first, rest in zip(likeliest, others, strict=True)]


def _consult(lookups: Iterable[Lookup], sources: Sequence[Source]) -> None:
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


def _best(first: Searched, rest: Sequence[Searched]) -> Searched:
    # A reading that stops short of the title's end can be some other work's whole title.
    eligible = [
        one
        for one in rest
        if one.lookup.by_its_authors()
        or (one.lookup.proof() and len(one.reading.title) > len(first.reading.title) / 2)
    ]
    best = max(
        [first, *eligible],
        key=lambda one: (
            one.lookup.settled(),
            bool(one.lookup.by_its_authors()),
            bool(one.lookup.match()),
        ),
    )
    if not best.lookup.match():
        best.lookup.gaps += [gap for one in rest for gap in one.lookup.gaps]
        best.lookup.gaps = list(dict.fromkeys(best.lookup.gaps))
    return best
