"""A paper gives the findings of its .bib file, and nothing but its references is looked up.

tests/inputs/papers/make.sh sets the PDFs. Their body and appendix say "confidential" throughout.
"""

import re
import shutil
import textwrap
import zipfile
from contextlib import suppress
from pathlib import Path

import docx
import pandas as pd
import pypdfium2
import pytest
from catalogue_servers import CatalogueServer
from docx.oxml import OxmlElement
from hypothesis import given, settings
from hypothesis import strategies as st

from askagain.checking.references import check_references
from askagain.config.labelling import ServiceCatalogue
from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.bibliography import iter_entries
from askagain.inputs.broken_words import joined
from askagain.inputs.papers.letters import mended
from askagain.inputs.reference_lists import is_reference_list, read_references

PAPERS = Path(__file__).parents[1] / "inputs" / "papers"
FINDINGS = {
    "found": "found",
    "missing": "not in the catalogues",
    "authors": "real title, other authors",
    "year": "real title, other year",
}
BODY = (
    "This confidential paragraph is the body of the paper. We recorded birds at dawn, and we "
    "counted what we heard. Byron and Hopper (1999) argued that confidential counts are too low. "
    "Our results bear them out, although the wind was often louder than the birds."
)
DECOY = "Quill, A. (2024). Confidential recordings of the second spring. Unpublished."
CITED = [
    "Byron, A., & Müller, J. (1999). Owls of the north. Bird Review, 3(1), 1-9.",
    "Hopper, G. (1987). Efficient queues at the feeder, and how the smaller birds jump them. "
    "Comparative Physiology Notes, 9, 61-70. https://doi.org/10.5555/cpn.1987.0061",
    "Lefèvre, F., & García, M. (2021). Attention is all that owls need. Bird Review, 7, 2-3.",
    "Turing, A. (1951). Wrens revisited. Bird Review, 2, 4-5.",
]


def letters(title):
    return re.sub(r"\W", "", title.lower())


def checked(name):
    return check_references(Path(name), []).references


def written(path):
    return [one.written for one in read_references(path)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "refs.bib",
        "apacite.bbl",
        "biblatex.bbl",
        *(
            f"{style}.{kind}"
            for style in ("plain", "apalike", "ieeetr", "lineno")
            for kind in ("pdf", "bbl")
        ),
    ],
)
def test_the_same_findings_from_each_file(askagain, name):
    for file in (name, "catalogue.csv"):
        shutil.copy(PAPERS / file, file)
    askagain(f"check {name} --catalogue catalogue.csv --complete")
    table = pd.read_csv("checked.csv", dtype=str).fillna("")
    found = [
        (entry.id, row.finding)
        for entry in iter_entries(PAPERS / "refs.bib")
        for row in table.itertuples()
        if letters(entry.title) in letters(row.citation + row.title)
    ]
    keys = [entry.id for entry in iter_entries(PAPERS / "refs.bib")]
    assert found == [(key, FINDINGS[key.split("-")[0]]) for key in keys]
    assert len(table) == 25
    assert not re.search("onfidential|Quill|draft", Path("checked.csv").read_text("utf-8"))


@pytest.mark.parametrize("style", ["plain", "apalike", "ieeetr", "lineno"])
def test_a_pdf_gives_the_very_text_of_its_bbl(style):
    def texts(path):
        # OT1 fonts draw the stroke of an ł as a blank, and a hyphen at a line's end is ambiguous.
        plain = str.maketrans("łŁ’", "lL'", "- ")
        marks = r"^\[\d+\]|(?<=2018)[ab]"
        return [re.sub(marks, "", text.translate(plain)) for text in written(path)]

    assert texts(PAPERS / f"{style}.pdf") == texts(PAPERS / f"{style}.bbl")
    assert len({one.id for one in read_references(PAPERS / f"{style}.pdf")}) > 1  # pages


def test_a_service_sees_nothing_of_the_body(monkeypatch):
    monkeypatch.setattr("askagain.labelling.catalogues.client.time.sleep", lambda _: None)
    with CatalogueServer("openalex", ["Owls of the North"]) as server:
        check_references(PAPERS / "lineno.pdf", [ServiceCatalogue.checked(server.entry, "test")])
    asked = str(server.queries).lower()
    assert "puffin" in asked and "confidential" not in asked


@pytest.mark.parametrize("name", ["plain.pdf", "plain.bbl", "paper.md", "paper.docx"])
def test_no_paper_goes_to_a_catalogue_that_was_not_named(askagain, monkeypatch, name):
    named = []
    monkeypatch.setattr("askagain.running.reference_checks.named_catalogue", named.append)
    shutil.copytree(PAPERS, ".", dirs_exist_ok=True)
    Path("paper.md").write_text("\n\n".join([*[BODY] * 60, "# References", *CITED]), "utf-8")
    word_file()
    assert "add `--catalogue openalex`" in " ".join(askagain(f"check {name}").split())
    assert not named


def word_file(listed=CITED):
    document = docx.Document()
    document.add_paragraph(BODY)
    document.add_heading("References")
    for text in listed:  # in a content control, as Word and reference managers put them
        paragraph = document.add_paragraph(text)._p
        control, content = OxmlElement("w:sdt"), OxmlElement("w:sdtContent")
        paragraph.addprevious(control)
        control.append(content)
        content.append(paragraph)
    document.add_heading("Recordings, part 2")
    document.add_paragraph(DECOY)
    document.add_paragraph(BODY)
    document.save("paper.docx")
    return "paper.docx"


def test_a_word_file():
    assert written(word_file()) == CITED
    assert read_references("paper.docx")[0].id == "paragraph 3"
    cells = [part for n, text in enumerate(CITED, 1) for part in (f"[{n}]", text)]
    assert written(word_file(cells)) == [f"[{n}] {text}" for n, text in enumerate(CITED, 1)]


@pytest.mark.parametrize("width", [44, 900])
@pytest.mark.parametrize("layout", ["hanging", "first line", "spaced", "[{}] ", "{}. ", "- "])
@pytest.mark.parametrize("after", ["Appendix A: Data", "## Data of 2024", "A Further recordings"])
@pytest.mark.parametrize("margin", [False, True])
def test_a_whole_text(width, layout, after, margin):
    marker = "" if layout[0].isalpha() else layout
    indents = {"hanging": ("", "   "), "first line": ("   ", "")}.get(layout, ("", ""))
    cited = [marker.format(n) + text for n, text in enumerate(CITED, 1)]
    lines = [*textwrap.wrap(BODY, width) * 3, "", "7 References", ""]
    for text in cited:
        lines += textwrap.wrap(
            text,
            width,
            initial_indent=indents[0],
            subsequent_indent=indents[1],
            break_long_words=False,
        )
        lines += [""] * (layout == "spaced")
    lines += ["", after, "", *textwrap.wrap(DECOY, width), "", *textwrap.wrap(BODY, width)]
    if margin:
        lines = [f"{n} {line}" for n, line in enumerate(lines, 1)]
    Path("paper.txt").write_text("\n".join(lines), "utf-8")
    assert is_reference_list(Path("paper.txt"))
    assert written("paper.txt") == cited


@pytest.mark.parametrize("numbered", ["{line} {n}", "{line}\n{n}", "{n}\t{line}"])
@pytest.mark.parametrize("step", [1, 5])
def test_copied_text_with_line_numbers_and_no_layout(numbered, step):
    cited = [*CITED, "Ada Byron and Jan Müller. Is it true that we hear owls? In CVPR, 2021."]
    head = "Under review as a conference paper, page {}".format
    lines = [head(1), *textwrap.wrap(BODY * 5, 44), "References"]
    lines += [line for text in cited for line in textwrap.wrap(text, 50)]
    lines.insert(-4, head(2))
    lines = [x if n % step else numbered.format(n=n, line=x) for n, x in enumerate(lines, 1)]
    Path("paper.txt").write_text("\n".join(lines), "utf-8")
    assert written("paper.txt") == cited


def test_columns_that_were_copied_together_accuse_nobody():
    left, right = (
        [line for n in numbers for line in textwrap.wrap(f"[{n}] {CITED[n % 4]}", 70)]
        for numbers in ((1, 2, 3, 4), (5, 6, 7, 8))
    )
    rows = [f"{a:75}{b}" for a, b in zip(left, right[1:], strict=False)]
    Path("paper.txt").write_text("\n".join([BODY, "References", *rows]), "utf-8")
    with pytest.raises(UserError, match="from line 3: the reference list is out of order"):
        read_references("paper.txt")


def test_numbers_that_the_list_lacks_are_named(caplog):
    cited = [f"[{n}] {text}" for n, text in zip((1, 2, 5, 6), CITED, strict=True)]
    Path("paper.txt").write_text("\n".join([BODY, "References", *cited]), "utf-8")
    assert written("paper.txt") == cited
    assert caplog.text.endswith("not checked: number 3; number 4\n")


def test_a_column_that_was_copied_above_the_heading_is_named(caplog):
    second = [f"{name}, A. (2001). Larks. Bird Review, 2, 4-5." for name in ("Uhl", "Vask", "Wu")]
    Path("paper.txt").write_text("\n".join([BODY, BODY, *second, "References", *CITED]), "utf-8")
    assert written("paper.txt") == CITED
    assert all(f"'{text}'" in caplog.text for text in second)


def test_margin_numbers_beside_a_list_of_four_lines():
    lines = [line for text in (CITED[0], CITED[3]) for line in textwrap.wrap(text, 45)]
    Path("list.txt").write_text("\n".join(f"{n} {x}" for n, x in enumerate(lines, 412)), "utf-8")
    assert (len(lines), written("list.txt")) == (4, [CITED[0], CITED[3]])


def test_a_bbl_in_the_style_of_the_french_mathematical_society():
    names = r"{\scshape A.~Byron {\normalfont \smfandname} J.~Do}"
    Path("a.bbl").write_text(rf"\bibitem{{a}} {names} -- {{\og Owls\fg}}, \emph{{Birds}} (1999).")
    assert read_references("a.bbl")[0][1:4] == ("Owls", ("A. Byron", "J. Do"), 1999)


def test_a_file_is_known_by_its_content():
    shutil.copy(word_file(), "word.txt")
    shutil.copy(PAPERS / "plain.bbl", "items.txt")
    with pypdfium2.PdfDocument(PAPERS / "plain.pdf") as paper:
        paper[1].set_rotation(90)
        paper.save("turned.docx")
    assert [one.finding.reference.written for one in checked("word.txt")] == CITED
    assert written("items.txt") == written(PAPERS / "plain.bbl")
    assert written("turned.docx") == written(PAPERS / "plain.pdf")


PIECES = [*CITED, BODY, "References", "Appendix", "# A", "[1]", "1.", "2", "3 ", "-", "\f", "¨"]
PIECES += ["———.", "https://", r"\bibitem{a}", r"\bibinfo{", r"\entry{a}", "}", " ", *"\n" * 8]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["txt", "bbl"]))
def test_any_text_gives_references_or_a_message(tmp_path_factory, text, suffix):
    (path := tmp_path_factory.getbasetemp() / f"any.{suffix}").write_text(text, "utf-8")
    with suppress(UserError):
        assert all(one.id for one in read_references(path))


def test_page_breaks_in_copied_text():
    first, second = CITED[1].split(" ", 1)
    turn = "\n\n{}\n\n\fQuill: Listening to birds\n\n".format
    text = f"{BODY}{turn(1)}References\n{CITED[0]}\n{first}{turn(2)}  {second}\n{CITED[2]}"
    Path("paper.txt").write_text(text, "utf-8")
    assert written("paper.txt") == CITED[:3]


def test_contents_subheadings_and_a_second_list():
    parts = ["References", BODY, "# References", "## Books", *CITED, "## Articles", *CITED]
    parts += ["# Appendix", DECOY, BODY, "# Supplementary references", CITED[0]]
    Path("paper.md").write_text("\n\n".join(parts), "utf-8")
    assert written("paper.md") == [*CITED, *CITED, CITED[0]]


def test_a_numbered_list_needs_no_heading_and_its_notes_stay_here(caplog):
    cited = [f"[{n}] {text}" for n, text in enumerate([*CITED[:2], BODY, *CITED[2:]], 1)]
    Path("paper.txt").write_text("\n".join([BODY, "1. We count.", BODY, *cited]), "utf-8")
    assert written("paper.txt") == cited[:2] + cited[3:]
    assert "not checked: '[3] This confidential" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        textwrap.fill(BODY * 3, 60),
        BODY.replace(". ", ".\n") + "\n" + BODY.replace(". ", ".\n"),
        f"{BODY}\n\nSources\n\nByron and Hopper (1999) counted owls.\n\n{BODY}",
        "Wir zählten die Vögel am Morgen. Der Wind war oft lauter als sie.\n" * 5,
    ],
)
def test_a_text_without_a_list_is_not_looked_up(text):
    Path("paper.txt").write_text(text, "utf-8")
    with pytest.raises(UserError, match="found no reference list, so nothing was looked up"):
        read_references("paper.txt")


def test_a_list_of_bare_titles_is_no_paper():
    titles = [entry.title + "." for entry in iter_entries(PAPERS / "refs.bib")]
    for heading in ([], ["References"]):
        Path("titles.txt").write_text("\n".join(heading + titles), "utf-8")
        assert written("titles.txt") == titles


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("Papadimi-", "triou, K.", "Papadimitriou, K."),
        ("short-", "toed", "short-toed"),
        ("Saint-", "Pierre", "Saint-Pierre"),
        ("pages 101–", "118.", "pages 101–118."),
        ("https://doi.org/10.5555/data-", "base.1", "https://doi.org/10.5555/data-base.1"),
        ("https:", "//doi.org/10.5555/a", "https://doi.org/10.5555/a"),
        ("doi: 10.", "5555/a.", "doi: 10.5555/a."),
        ("doi:10.5555/jfa.2020.", "47.5.", "doi:10.5555/jfa.2020.47.5."),
        ("https://example.org/a.", "Accessed 2020.", "https://example.org/a. Accessed 2020."),
        ("https://example.org/a,", "2020.", "https://example.org/a, 2020."),
    ],
)
def test_broken_words_and_links(first, second, whole):
    assert joined(first, second) == whole


def test_ligatures_and_detached_accents():
    text = "M¨uller, Mu¨ller, Fran¸cois, Franc¸ois, Garc´ıa, Lef`evre, Dvoˇr´ak: eﬃcient `code`"
    assert (
        mended(text)
        == "Müller, Müller, François, François, García, Lefèvre, Dvořák: efficient `code`"
    )


def scan():
    with pypdfium2.PdfDocument(PAPERS / "plain.pdf") as paper, pypdfium2.PdfDocument.new() as new:
        image = pypdfium2.PdfImage.new(new)
        image.set_bitmap(paper[1].render())
        page = new.new_page(500, 500)
        page.insert_obj(image)
        page.gen_content()
        new.save("made.pdf")
    return Path("made.pdf").read_bytes()


def locked():
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
    return scan().replace(b"/Root", lock + b"/Root")


def first_page():
    with pypdfium2.PdfDocument(PAPERS / "lineno.pdf") as paper:
        while len(paper) > 1:
            paper.del_page(1)
        paper.save("made.pdf")
    return Path("made.pdf").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", scan, "holds no text, so it may be a scan"),
        ("a.pdf", locked, "is encrypted"),
        ("a.pdf", first_page, "found no reference list"),
        ("a.pdf", lambda: (PAPERS / "plain.pdf").read_bytes()[:5000], "is damaged"),
        ("a.pdf", lambda: b"<html>Please sign in</html>", "is damaged, or no PDF"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is damaged, encrypted"),
        ("a.docx", lambda: Path(word_file()).read_bytes()[:5000], "is damaged"),
        ("a.docx", lambda: Path(word_file([])).read_bytes(), "found no reference list"),
        ("a.odt", lambda: b"PK\x03\x04", "Save it as .docx or PDF"),
        ("a.bbl", lambda: b"\\begin{thebibliography}{}\\end{thebibliography}", "no references"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(name, content, message):
    Path(name).write_bytes(content())
    assert is_reference_list(Path(name))
    with pytest.raises(UserError, match=f"^{name}: .*{message}"):
        check_references(Path(name), [])


def test_the_limits(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_PAGES", 2)
        with pytest.raises(UserError, match="the limit for a paper"):
            read_references(PAPERS / "plain.pdf")
    monkeypatch.setattr(limits, "MAX_PAPER_CHARACTERS", 500)
    Path("paper.txt").write_text(BODY * 3)
    for path in (PAPERS / "plain.pdf", word_file(), "paper.txt"):
        with pytest.raises(UserError, match="the limit for a paper"):
            read_references(path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile("paper.docx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/padding.xml", bytes(20_000_000))
    with pytest.raises(UserError, match="unpacks to over"):
        read_references("paper.docx")
