import sys

import pandas as pd
import pytest
from catalogue_servers import CatalogueServer

from askagain.checking.reference_memory import recall
from askagain.checking.references import check_references
from askagain.cli import main
from askagain.config.labelling import ServiceCatalogue
from askagain.config.queries import Query
from askagain.evaluation.replies import fact_table
from askagain.inputs.reference import Reference
from askagain.inputs.reference_lists import is_reference_list

WORKS = [
    ("Owls of the North", ["Ada Byron", "Jan Müller"], 1999),
    ("Editorial", ["Grace Hopper"], 1990),
    ("Editorial", ["Alan Turing"], 1950),
    ("Queues. Part Two", ["Ada Byron"], 2001),
]
CITED = {
    "Byron, A., & Mueller, J. (1999). Owls of the north. Tern.": "found",
    'A. Turing, "Editorial," Bird Rev., vol. 1, 1950.': "found",
    "Byron A. Queues. Part two. Bird Rev. 2001;1:2-3.": "found",
    "Hopper, G. (1950). Editorial. Bird Review.": "real title, other year",
    "Byron, A., & Hopper, G. (1999). Owls of the north. Tern.": "real title, other authors",
    "Byron, A. (1999). Owls of the <b>south</b> \x1b]0;x. Tern.": "not in the catalogues",
    "=personal communication": "not checked",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "refs.txt").write_text("\n".join(CITED))
    rows = [(title, ", ".join(authors), year) for title, authors, year in WORKS]
    pd.DataFrame(rows, columns=["title", "authors", "year"]).to_csv("mine.csv", index=False)
    return tmp_path


@pytest.fixture
def check(monkeypatch, capsys):
    def check(*arguments):
        monkeypatch.setattr(sys, "argv", ["askagain", "check", *arguments])
        main()
        return " ".join(capsys.readouterr().out.split())

    return check


def test_the_command_on_a_local_catalogue(check):
    printed = check("refs.txt", "--catalogue", "mine.csv")
    table = pd.read_csv("checked.csv")
    assert list(table["finding"]) == [*list(CITED.values())[5::-1], "not checked"]
    assert list(table["label"][:3]) == ["unknown", "hallucinated", "unknown"]
    assert table["citation"].iloc[-1].startswith("'=")
    assert "not in the record: Hopper, G." in printed
    assert '"Owls of the North" by Ada Byron; Jan Müller (1999) [mine.csv' in printed
    assert "to mine.csv (no model)" in printed
    assert "\x1b" not in printed

    check("refs.txt", "--catalogue", "mine.csv", "--complete")
    assert pd.read_csv("checked.csv")["label"][0] == "hallucinated"


def test_an_edited_catalogue_is_indexed_anew_and_a_page_holds_text(check, folder):
    (folder / "a.bib").write_text("@book{k, title={<script>Larks}, author={Do, A.}} @book{z,}")
    assert "1 not in the catalogues; 1 not checked" in check("a.bib", "--catalogue", "mine.csv")
    (folder / "mine.csv").write_text("title\n<script>Larks")
    printed = check("a.bib", "--catalogue", "mine.csv", "--output", "a.html")
    assert "FOUND (k): the record has this title" in printed and "(not checked: authors" in printed
    assert "&lt;script&gt;Larks" in (folder / "a.html").read_text()
    assert len(list(folder.rglob("*.index"))) == 1


def findings(folder, server):
    checked = check_references(folder / "refs.txt", [ServiceCatalogue(**server.entry)])
    return [one.finding for one in checked.references]


@pytest.mark.parametrize("service", ["openalex", "crossref", "openlibrary"])
def test_a_service_is_asked_by_author_for_a_common_title(folder, service, monkeypatch):
    monkeypatch.setattr("askagain.labelling.catalogues.client.time.sleep", lambda _: None)
    crowd = [("Editorial", ["Some Body"], 2000)] * 25
    with CatalogueServer(service, crowd + WORKS) as server:
        found = findings(folder, server)
        asked = len(server.queries)
        assert findings(folder, server) == found
    assert sorted(one.outcome for one in found) == sorted(CITED.values())
    assert len(server.queries) == asked


def test_a_service_that_does_not_answer_calls_nothing_missing(folder):
    with CatalogueServer("openalex", WORKS, budget=0) as server:
        found = findings(folder, server)
    assert {one.outcome for one in found} == {"not checked"}
    assert "budget" in found[0].reason


def test_other_authors_are_no_verdict_while_a_catalogue_has_not_answered(check, monkeypatch):
    monkeypatch.setenv("ASKAGAIN_ONLINE", "0")
    check("refs.txt", "--catalogue", "mine.csv", "--catalogue", "openalex")
    labels = pd.read_csv("checked.csv").groupby("finding")["label"].agg(set)
    assert labels["real title, other authors"] == {"unknown"} and labels["found"] == {"grounded"}


def test_questions_are_no_reference_list(folder):
    (folder / "q.txt").write_text("Who wrote Emma?\nWhen did Rome fall?")
    assert not is_reference_list(folder / "q.txt")
    assert is_reference_list(folder / "refs.txt")


def test_questions_that_cite_books_are_no_reference_list(shared):
    assert not is_reference_list(shared / "cases/files/literary_questions.txt")


def test_remembered_authors_are_scored_against_the_cited_ones():
    def ask(query, items):
        assert list(items["text"]) == ["Owls"]
        said = ["Ada Byron and Jan Mueller", "Ada Byron, Alan Turing", "I don't know."]
        texts = [*said, ""] if query.form == "indirect" else ["Yes."]
        return pd.DataFrame(
            {"item_id": items["item_id"][0], "sample": range(len(texts)), "text": texts}
        ).assign(finish=["stop" if text else "filtered" for text in texts])

    cited = [("Byron, A.", "Müller, J."), ("Byron, A.",), ("Hopper, G.",)]
    references = [*(Reference("", "Owls", authors) for authors in cited), Reference("", "")]
    *memories, unparsed = recall(references, ask, None)
    assert [one.authors for one in memories] == pytest.approx([1.5 / 3, 2 / 3, 0])
    assert (memories[2].score, unparsed) == (0.5, None)


def test_remembered_authors_are_held_against_the_catalogue_as_a_fact():
    ids = pd.Index(list("abcde"), name="item_id", dtype="str")
    truth = ["Ada Byron; Müller, Jan | Grace Hopper"] * 4 + [None]
    said = ["byron, mueller", "hopper", "byron, turing", None, "byron"]
    scores = {"iq": pd.DataFrame({"item_id": ids, "majority": said})}
    query = Query(name="iq", form="indirect", check="authors")
    facts = fact_table(pd.DataFrame({"truth_authors": truth}, ids), scores, [query])
    assert list(facts["authors_right"]) == [True, True, False, pd.NA, pd.NA]
