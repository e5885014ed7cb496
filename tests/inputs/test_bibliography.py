import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.errors import UserError
from askagain.inputs.bibliography import iter_entries, iter_titled_entries

BIBTEX = r"""
% Encoding: UTF-8, kept by someone@example.org
@preamble{"\newcommand{\x}{y}"}
@string{deep = "Deep"}
@Article{a:1,
  booktitle = {Not this one},
  note = {title = {nor this}},
  % title = {nor the old one},
  TITLE = {On {G\"odel}'s \emph{proof}:
           100% Q&A in {\LaTeX}},
  year = 1931,
}
% @book{gone,
%   title = {Commented out}
% }
@book(b, title = deep # " {N}ets", subtitle = {A Guide}) @misc{c, title="$k$-means"}
@misc{untitled, year = {2000}}
@comment{jabref-meta: databaseType:bibtex;}
"""
RIS = """Provider: a library

TY  - CHAP
BT  - The book
TI  - A chapter that
  runs on
DO  - 10.1/x
ER  -
TY  - BOOK
BT  - The <i>book</i>
AB  - An abstract
that runs on
"""


def titles(folder, text, name="refs.bib"):
    (folder / name).write_text(text)
    return [(one.id, one.title) for one in iter_titled_entries(folder / name)]


def test_bibtex(tmp_path):
    assert titles(tmp_path, BIBTEX) == [
        ("a:1", "On Gödel's proof: 100% Q&A in LaTeX"),
        ("b", "Deep Nets: A Guide"),
        ("c", "k-means"),
    ]


def test_ris(tmp_path):
    assert titles(tmp_path, RIS, "refs.RIS") == [
        ("10.1/x", "A chapter that runs on"),
        ("line 9", "The book"),
    ]


def test_a_broken_entry_is_named_and_does_not_cost_the_file(tmp_path, caplog):
    text = "@book{a, title={A}}\n@book{b, title={B {x\n@book{c, title={C}}\n@book{d, year=1999}"
    assert titles(tmp_path, text) == [("a", "A"), ("c", "C")]
    assert "left out 'b', 'd'" in caplog.text


@pytest.mark.parametrize(
    "entry",
    [
        "@misc{k, note = {Sold\n@ cost (2 EUR) here}, title = {Owls}, year = 1999}",
        "@misc{k, file = {D:\\scans\\}, title = {Owls}, year = 1999}",
        "@misc{k, note = {a lone \\{ brace}, title = {Owls}, year = 1999}",
        "@misc{k, Times Cited = {4}, title = {Owls}, year = 1999}",
        "@misc{van Loon(1999), title = {Owls}, date = {1999-04-01}}",
        "@misc{k,\n note = {x}},\n title = {Owls},\n year = 1999\n}",
        "@misc{k,\n title = {Owls}},\n year = 1999\n}",
        "@misc{k,\n note = {never closed,\n title = {Owls},\n year = 1999\n}",
        "@misc{k, title = {Owls}, year = 1999",
        "Here it is: @misc{k, title = {Owls}, year = 1999} and that is all.",
        "@comment{@misc{x, title={No}}} @artwork{k, title = {Owls}, year = 1999}",
    ],
)
def test_entries_as_exporters_and_people_write_them(tmp_path, entry):
    (tmp_path / "a.bib").write_text(f"{entry}\n[2] @book{{z, title={{Last}}}}")
    found = [(one.title, one.year) for one in iter_entries(tmp_path / "a.bib")]
    assert found == [("Owls", 1999), ("Last", None)]


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\texttt{owl} and \mymacro{Lark}", "owl and Lark"),
        (r"\textcolor{red}{Owls}\hspace{1em} in $\mathbf{R}$", "Owls in R"),
        (r"\href{http://a.b/c}{Owls} and \verb+sed+", "Owls and sed"),
        (r"{\textless}em{\textgreater}Strix{\textless}/em{\textgreater} Nests", "Strix Nests"),
    ],
)
def test_a_macro_keeps_its_text(tmp_path, latex, plain):
    assert titles(tmp_path, f"@book{{k, title={{{latex}}}}}") == [("k", plain)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.bib",
            r"@book{k, title={T}, year={1999}, author={M{\"u}ller, A. and {X and Y} and others}}",
        ),
        ("a.ris", "AU  - Müller, A.\nTY  - BOOK\nAU  - X and Y\nTI  - T\nPY  - 1999/01/02/\nER  -"),
    ],
)
def test_authors_and_year(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    [entry] = iter_entries(tmp_path / name)
    assert (entry.title, entry.authors, entry.year) == ("T", ("Müller, A.", "X and Y"), 1999)


def test_the_shared_files(shared):
    folder = shared / "cases" / "files"
    for path in folder.glob("*.bib"):
        found = [entry.title for entry in iter_entries(path)]
        if path.stem == "latex_macros":
            assert found == path.with_suffix(".expected.txt").read_text().splitlines()
        else:
            both = ["Tides of the North", "Queues in Practice"]
            assert found == both[: path.read_text().lower().count("@article")]


@given(st.lists(st.sampled_from(["@a{k,", "title=", "\\frac", *'{}"#%$\\\n,x']), max_size=12))
def test_any_text_gives_titles_or_a_message(tmp_path_factory, parts):
    try:
        found = titles(tmp_path_factory.getbasetemp(), "@a{k,title={" + "".join(parts) + "}}")
    except UserError as error:
        assert "refs.bib" in str(error)
    else:
        assert all(title for _, title in found)
