"""Putting references to a list of catalogues."""

from collections.abc import Iterable, Sequence

from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup
from askagain.labelling.catalogues.remote import RemoteCatalogue

Source = LocalCatalogue | RemoteCatalogue


def search(references: Sequence[Reference], sources: Sequence[Source]) -> list[Lookup]:
    """Of each citation's readings, the one that the catalogues bear out best.

    Where authors or a year are cited, the search goes on until a record has those too.
    """
    likeliest = list(map(Lookup, references))
    _consult(likeliest, sources)
    others = [
        [] if one.settled() else [Lookup(other, exact=True) for other in one.reading.other_readings]
        for one in likeliest
    ]
    _consult((one for readings in others for one in readings), sources)
    return list(map(_best, likeliest, others))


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


def _best(first: Lookup, rest: Sequence[Lookup]) -> Lookup:
    def rank(one: Lookup) -> tuple[bool, ...]:
        return one.settled(), bool(one.by_its_authors()), bool(one.matches())

    # A reading that stops short of the title's end can be some other work's whole title.
    half = len(first.reading.title) / 2
    eligible = [
        one
        for one in rest
        if one.by_its_authors() or (one.proofs() and len(one.reading.title) > half)
    ]
    best = max([first, *eligible], key=rank)
    if not best.matches():
        best.gaps = list(dict.fromkeys(gap for one in [best, *rest] for gap in one.gaps))
    return best
