import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askagain.comparing.authorship import surname_of
from askagain.inputs.citations import other_readings, parse_citation
from askagain.inputs.items import read_items
from askagain.inputs.reference_lists import read_references, references_in

TITLE = "Owls, Larks and Queues: A Survey"
STYLES = {
    "APA": f"Byron, A. K., & van Loon, J.-P. (1999a). {TITLE}. Bird Review, 2(3), 1901–2001.",
    "IEEE": f'A. K. Byron and J.-P. van Loon, "{TITLE}," Bird Rev., vol. 2, pp. 1901-2001, 1999.',
    "IEEE book": f"A. K. Byron and J.-P. van Loon, {TITLE}. Oslo, Norway: Tern, 1999.",
    "MLA": f"Byron, Ada K., and Jan van Loon. “{TITLE}.” Bird Review, vol. 2, 1999, pp. 1–2.",
    "MLA book": f"Byron, Ada K., and Jan van Loon. *{TITLE}*. 2nd ed., Tern, 1999.",
    "Chicago": f'Byron, Ada, and Jan van Loon. "{TITLE}." Bird Review 2, no. 3 (1999): 1901–2001.',
    "Chicago, author-date": f"Byron, Ada, and Jan van Loon. 1999. {TITLE}. Oslo: Tern.",
    "Chicago footnote": f"Ada Byron and Jan van Loon, {TITLE} (Oslo: Tern, 1999), 12.",
    "Harvard": f"Byron, A.K. and van Loon, J. (1999) ‘{TITLE}’, Bird Review, 2(3), pp. 1–2.",
    "Harvard, unquoted": f"Byron, A. and van Loon, J. (1999) {TITLE}, Bird Review, 2(3), pp. 1–2.",
    "Vancouver": f"Byron AK, van Loon JP, et al. {TITLE}. Bird Rev. 1999 May;2(3):1901-9.",
    "ACM": f"Ada K. Byron and Jan van Loon. 1999. {TITLE}. In Proc. Birds (Oslo). ACM, 1–2.",
    "Springer": f"Byron, A., van Loon, J.: {TITLE}. In: Birds, pp. 1–2. Tern, Oslo (1999)",
    "Nature": f"Byron, A. & van Loon, J. {TITLE}. Bird Rev. 2, 1–2 (1999).",
    "Elsevier": f"A. Byron, J. van Loon, {TITLE}, in: Birds, Tern, Oslo, 1999: pp. 1–2.",
    "plain": f"Ada Byron and Jan van Loon. {TITLE}. arXiv:2001.01234, 1999. https://x.org/2020.",
    "chat": f'"{TITLE}" by Ada Byron and Jan van Loon (1999)',
}
USUAL = [STYLES[name] for name in ("APA", "IEEE", "MLA", "Chicago", "Harvard", "Vancouver", "ACM")]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("marker", ["", "[12] ", "3.", "- "])
def test_styles(style, marker):
    found = parse_citation(marker + STYLES[style])
    surnames = list(map(surname_of, found.authors))
    assert (found.title, surnames, found.year) == (TITLE, ["Byron", "Loon"], 1999)


@pytest.mark.parametrize(
    "title",
    [
        "Owls vs. Larks",
        "Growth of E. coli in U.S. rivers",
        "Why wait? A study of queues",
        "Why wait?",
        "Programming in C",
        "1984",
        "Owl.NET 2.0",
    ],
)
def test_a_stop_within_the_title_does_not_end_it(title):
    stop = "" if title.endswith("?") else "."
    assert parse_citation(f"Do, A. (1999). {title}{stop} Tern Press.").title == title


@pytest.mark.parametrize(
    "line",
    [
        "The owls of the north. (1999). Bird Review, 2, 1–2.",
        "“The owls of the north.” Bird Review, vol. 2, 1999.",
        "? 1999. The owls of the north. Bird Review.",
    ],
)
def test_a_citation_without_authors(line):
    assert parse_citation(line)[1:4] == ("The owls of the north", (), 1999)


def test_a_bullet_before_a_number_is_no_part_of_the_citation():
    assert parse_citation(f"- [3] {USUAL[0]}")[1:4] == parse_citation(USUAL[0])[1:4]


def test_where_the_title_could_end_twice_both_readings_are_kept():
    found = parse_citation("Byron, A. (1999). Owls. Part two. Bird Review, 2, 1–2.")
    assert found.title == "Owls"
    assert "Owls. Part two" in [other.title for other in other_readings(found)]


@pytest.mark.parametrize(
    "line",
    ["Deep Learning", "Star Wars: A New Hope, 1977", "see above", "Byron, A. (1999).", "1999.", ""],
)
def test_what_is_no_citation_has_no_title(line):
    assert parse_citation(line).title == ""


@pytest.mark.parametrize("width", [38, 52, 72, 500])
@pytest.mark.parametrize("layout", ["flush", "hanging", "numbered", "spaced"])
def test_wrapped_lists(layout, width):
    lines = ["REFERENCES"]
    for number, citation in enumerate(USUAL, 1):
        marker = f"{number}. " if layout == "numbered" else ""
        indent = "    " * (layout == "hanging")
        lines += textwrap.wrap(marker + citation, width, subsequent_indent=indent)
        lines += [""] * (layout == "spaced")
    assert [(one.title, one.year) for one in references_in(lines)] == [(TITLE, 1999)] * len(USUAL)


def test_a_word_broken_over_lines_and_a_rule_for_the_same_authors():
    lines = ["Byron, Ada. A Data-", "  base of Long-", "  eared Owls. Tern, 1999."]
    first, second = references_in([*lines, "———. Larks. Tern, 2001."])
    assert first.title == "A Database of Long-eared Owls"
    assert (second.title, second.authors, second.year) == ("Larks", ("Byron, Ada",), 2001)


def test_a_stray_line_is_not_swallowed_by_its_neighbours():
    found = references_in([USUAL[0], "personal communication", USUAL[1], "Tides", USUAL[2]])
    assert [bool(one.title) for one in found] == [True, False, True, False, True]


@pytest.mark.parametrize("heading", [[], ["References"]])
def test_one_citation_a_line_comes_out_whole(tmp_path, heading):
    lines = [*USUAL, "DUBY G., Les jeunes, Paris, Seuil, 1964", "Do, A., Larks, Oslo 2001", *USUAL]
    if not heading:
        lines[1], lines[4] = f"54. {lines[1]}", f"[2] {lines[4]}"
    (tmp_path / "a.txt").write_text("\n".join(heading + lines), "utf-8")
    assert [one.written for one in read_references(tmp_path / "a.txt")] == lines


PIECES = ["Byron", "A.", "and", "et al.", "(1999)", "1999", "van", "Jr.", "in:", *',.:"“”()?;&\n']


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.just(" "), max_size=25).map("".join))
def test_no_line_is_lost_whatever_it_holds(text):
    written = "".join(one.written for one in references_in(text.splitlines()))
    assert "".join(written.split()) == "".join(text.split())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "owls", "3", "—", "[", "/"]), max_size=20).map(" ".join))
def test_every_reading_takes_its_title_from_the_citation(text):
    found = parse_citation(text)
    for reading in (found, *other_readings(found)):
        assert reading.written == text
        assert all(word in text for word in re.findall(r"\w+", reading.title))


def test_the_items_of_a_pasted_list_are_its_titles(tmp_path):
    (tmp_path / "a.txt").write_text(f"{USUAL[0]}\nsee above\nDo, B. (2001). Larks. Tern.")
    items = read_items(str(tmp_path / "a.txt"), columns={}, citations=True)
    assert list(items["text"]) == [TITLE, "see above", "Larks"]
    assert items["citation"][0] == USUAL[0]


def test_bare_titles_stay_as_they_are():
    titles = ["Data Mining. Concepts and Techniques, 2000", "War and Peace", "Ada Byron. A Life"]
    items = read_items(titles, columns={}, citations=True)
    assert (list(items["text"]), "citation" in items) == (titles, False)
