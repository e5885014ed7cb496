"""Write real records as citations in several styles, spoil some, and count the findings.

python benchmarks/references.py ../shared/data/dblp-acm/dblp.csv [even|odd]
"""

import random
import re
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

import pandas as pd

from askagain.config.labelling import FileCatalogue
from askagain.inputs.reference_lists import references_in
from askagain.labelling.catalogues.local import LocalCatalogue, build_index
from askagain.labelling.citation_findings import Outcome, find_citations

RECORDS = 300


def people(cell):
    """(given names, surname) for each author."""
    names = [re.sub(r" (\d+|Jr\.|II+)$", "", name).split() for name in cell.split(", ")]
    cuts = [next((n for n, w in enumerate(name) if n and w.islower()), -1) for name in names]
    return [(name[:cut], " ".join(name[cut:])) for name, cut in zip(names, cuts, strict=True)]


def initials(given, stop=".", space=" "):
    return space.join(
        "-".join(part[0].upper() + stop for part in w.split("-") if part) for w in given
    )


def listed(names, last, pair=None):
    names = [name.strip(", ") for name in names]
    if len(names) < 3:
        return (pair or last).join(names)
    return ", ".join(names[:-1]) + last + names[-1]


def stop(text):
    return text if text[-1] in ".?!" else text + "."


def full(person):
    return " ".join([*person[0], person[1]])


def inverted(person):
    return f"{person[1]}, {' '.join(person[0])}".strip(", ")


def apa(who, title, venue, year):
    names = listed([f"{last}, {initials(given)}" for given, last in who], ", & ")
    return f"{names} ({year}). {stop(title)} {venue}, 12(3), 45–67."


def ieee(who, title, venue, year):
    names = listed([f"{initials(given)} {last}" for given, last in who], ", and ", " and ")
    return f'{names}, "{title}," {venue}, vol. 12, no. 3, pp. 45-67, {year}.'


def mla(who, title, venue, year):
    others = ", et al" if len(who) > 2 else "".join(f", and {full(one)}" for one in who[1:])
    return f"{stop(inverted(who[0]) + others)} “{stop(title)}” {venue}, vol. 12, {year}, pp. 45–67."


def chicago(who, title, venue, year):
    names = listed([inverted(who[0]), *map(full, who[1:])], ", and ")
    return f'{stop(names)} "{stop(title)}" {venue} 12, no. 3 ({year}): 45–67.'


def harvard(who, title, venue, year):
    names = listed([f"{last}, {initials(given, space='')}" for given, last in who], " and ")
    return f"{names} ({year}) ‘{title}’, {venue}, 12(3), pp. 45–67."


def vancouver(who, title, venue, year):
    names = [f"{last} {initials(given, '', '').replace('-', '')}".strip() for given, last in who]
    shown = names[:6] + ["et al"] * (len(names) > 6)
    return f"{', '.join(shown)}. {stop(title)} {stop(venue)} {year};12(3):45-67."


def acm(who, title, venue, year):
    names = listed(list(map(full, who)), ", and ", " and ")
    return f"{stop(names)} {year}. {stop(title)} {venue} 12, 3 ({year}), 45–67."


STYLES = (apa, ieee, mla, chicago, harvard, vancouver, acm)


def spoilt(rows, chance):
    """For each kind of citation: the outcome that it should get, and its fields."""
    words = re.findall("[A-Za-z]{5,}", " ".join(rows["title"]))
    for row in rows.itertuples():
        who = people(row.authors)
        yield "as recorded", Outcome.FOUND, (who, row.title, row.venue, row.year)
        other = people(chance.choice([one for one in rows["authors"] if one != row.authors]))
        yield "other authors", Outcome.OTHER_AUTHORS, (other, row.title, row.venue, row.year)
        yield "other year", Outcome.OTHER_YEAR, (who, row.title, row.venue, row.year + 12)
        if own := re.findall("[A-Za-z]{4,}", row.title):
            word = chance.choice(own)
            new = chance.choice([one for one in words[:500] if one.lower() != word.lower()])
            title = re.sub(rf"\b{word}\b", new, row.title, count=1)
            yield "a word replaced", Outcome.MISSING, (who, title, row.venue, row.year)


def layouts(citations):
    yield "one a line", citations
    yield "wrapped", [line for one in citations for line in textwrap.wrap(one, 72)]
    numbered = (f"[{number}] {one}" for number, one in enumerate(citations, 1))
    yield "numbered, wrapped", [line for one in numbered for line in textwrap.wrap(one, 72)]


def main(source, half="odd"):
    table = pd.read_csv(source, encoding="latin-1").iloc[int(half == "odd") :: 2]
    rows = table[table["authors"].fillna("?") != "?"].sample(RECORDS, random_state=0)
    cases = list(spoilt(rows, random.Random(0)))
    results = []
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder) / "index"
        build_index(source, index)
        catalogue = [LocalCatalogue(FileCatalogue(file=source), index)]
        for style in STYLES:
            shares = {"style": style.__name__}
            for kind, wanted in dict.fromkeys(case[:2] for case in cases):
                written = [style(*fields) for one, _, fields in cases if one == kind]
                for layout, lines in list(layouts(written))[: 3 if kind == "as recorded" else 1]:
                    found = find_citations(references_in(lines), catalogue)
                    counts = Counter(finding.outcome for finding in found)
                    shares[kind if layout == "one a line" else layout] = counts[wanted] / len(
                        written
                    )
                    if kind == "as recorded":
                        missing = counts[Outcome.MISSING] / len(written)
                        shares["most called missing"] = max(
                            shares.get("most called missing", 0), missing
                        )
            results.append(shares)
    print(pd.DataFrame(results).to_string(index=False, float_format="{:.1%}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
