"""Putting references to a list of catalogues."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice

from rapidfuzz.fuzz import partial_ratio, ratio
from rapidfuzz.utils import default_process

from askagain.comparing.same_title import Title, is_english, parse_title
from askagain.comparing.venues import same_venue
from askagain.inputs.citations import CONTENT_WORD, NO_TITLE, UNSURE, VOLUME, other_readings
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.local import LocalCatalogue
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.labelling.catalogues.remote import RemoteCatalogue
from askagain.reading.text import fold, words

Source = LocalCatalogue | RemoteCatalogue

_Index = Callable[[Title], list[Record] | None]

_MOST_READINGS, _MOST_READINGS_SEARCHED = 60, 3  # of a citation, where each search has a price
_WORDS_THAT_TELL = 4  # a title of so many is seldom a journal's, or another work's
_ALIKE = 75  # of 100: close enough to compare word by word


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
                if one.reading.written and not _is_recognised(found[at])
                for other in islice(_worth_searching(one.reading), _MOST_READINGS_SEARCHED)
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


def _is_recognised(lookup: Lookup) -> bool:
    return lookup.settled() or bool(lookup.proofs() and lookup.by_its_authors())


def _worth_searching(cited: Reference) -> Iterator[Reference]:
    """A search for a title's telling part brings the whole title, so that needs none."""
    searched = [cited.title]
    others = islice(other_readings(cited), 0 if cited.doubt == NO_TITLE else _MOST_READINGS)
    readings = [one for one in others if _may_be_title(one, cited)]
    # A field of prose is likelier to be the title than one of names.
    for one in sorted(readings, key=lambda one: not CONTENT_WORD.search(one.title.split(",")[0])):
        telling = (text for text in searched if len(text.split()) >= _WORDS_THAT_TELL)
        if not any(text in one.title for text in telling):
            searched.append(one.title)
            yield one


def _may_be_title(other: Reference, likeliest: Reference) -> bool:
    title = other.title
    is_names = any(name.startswith(title) or title.startswith(name) for name in likeliest.authors)
    is_venue = VOLUME.match(other.venue) and not CONTENT_WORD.search(title)
    if is_names or is_venue or re.search(r'["“”]|\d[,;:(]', title):
        return False
    if not likeliest.title:
        return True
    is_scrap = re.match(r"[a-z]|\w\.", title) or (other.doubt and " " not in title)
    return not is_scrap and (bool(likeliest.doubt) or _overlap(title, likeliest.title))


def _best(first: Lookup, indexes: Sequence[_Index]) -> Lookup:
    """Any record counts whose title stands in the citation, whichever search brought it."""
    if not first.reading.written or first.settled():
        return first
    written = default_process(first.reading.written)
    titles = {one: default_process(one.title) for one in first.seen}
    seen = [one for one in titles if partial_ratio(titles[one], written, score_cutoff=_ALIKE)]

    @cache
    def records(text: str) -> list[Record] | None:
        title, plain = parse_title(text), default_process(text)
        indexed = [found for index in indexes if (found := index(title)) is not None]
        alike = [one for one in seen if ratio(titles[one], plain) > _ALIKE]
        may_go_on = any(partial_ratio(plain, titles[one]) > _ALIKE for one in seen)
        return sum(indexed, alike) if indexed or may_go_on else None

    def may_match(text: str) -> bool | None:
        return None if records(text) is None else bool(records(text))

    others = []
    for other in other_readings(first.reading, may_match):
        one = Lookup(other, first.answered, first.gaps, True, first.identified, first.lack_doi)
        one.consider(records(other.title) or [])
        if one.proofs() and (other.doubt or not _is_credible(one, first.reading)):
            # What proves nothing may still spare a citation that would be called missing.
            is_sure = first.reading.title and not first.reading.doubt
            one.reading = other._replace(doubt=UNSURE)
            if not (is_sure or other.doubt) or not _is_credible(one, first.reading):
                continue
        others += [one] if one.proofs() and not (one.reading.doubt and first.matches()) else []
    cited = first.reading
    if cited.doubt == UNSURE and any(same_venue(cited.title, r.venue) for r in first.identified):
        untitled = cited._replace(title="", venue=f"{cited.title}. {cited.venue}", doubt=NO_TITLE)
        first = Lookup(untitled, first.answered, first.gaps, False, first.identified)
    return max(
        [first, *sorted(others, key=lambda one: (one.reading.doubt, -len(one.reading.title)))],
        key=lambda one: (one.settled(), bool(one.by_its_authors()), bool(one.matches())),
    )


def _overlap(title: str, likeliest: str) -> bool:
    return bool(likeliest) and (likeliest in title or title in likeliest)


def _is_credible(other: Lookup, likeliest: Reference) -> bool:
    """Some field of any citation is the whole title of some other work, such as "Nature"."""
    cited, is_sure = other.reading, bool(likeliest.title) and likeliest.doubt != UNSURE
    if not (cited.venue or cited.authors) and not is_sure:
        return True
    names = {word for one in other.proofs() for word in words(fold(" ".join(one.authors)))}
    around = cited.written.replace(cited.title, "")
    is_named = any(len(word) > 3 for word in names.intersection(words(fold(around))))
    shares = _overlap(cited.title, likeliest.title) and len(cited.title) > len(likeliest.title) / 2
    # To begin later than the likeliest title, it must show that the words between were names.
    passed = likeliest.title.partition(cited.title)[0]
    passed = passed if cited.title in likeliest.title + likeliest.venue else ""
    late = [word for word in words(fold(passed)) if word[2:].isalpha() and word not in names]
    if cited.doubt:  # it can only spare the citation, for which one of the record's names will do
        is_led = late and cited.title in likeliest.title and all(map(is_english, late))
        return not is_led and bool(is_named or other.by_its_authors() or (shares and not names))
    if is_sure and late:
        return False
    if other.by_its_authors() or shares:
        return True
    if is_sure or other.has_other_authors() or VOLUME.match(cited.venue):
        return False
    # Catalogues have records that bear the name of a journal or an organisation, and no author's.
    if is_named:
        return True
    prose, other_prose = (len(CONTENT_WORD.findall(text)) for text in (cited.title, around))
    is_long = len(other.title.everything) >= _WORDS_THAT_TELL
    is_dated = any(map(other.has_year, other.proofs()))
    return prose >= other_prose and is_long + is_dated + bool(prose) > 1
