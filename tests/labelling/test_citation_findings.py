from datetime import date

import pandas as pd
import pytest
from catalogue_servers import CatalogueServer

from askagain.checking.references import check_references
from askagain.config.labelling import FileCatalogue, ServiceCatalogue

TIDES, MOTHS = "Tidal mixing in shallow lagoons", "Counting moths with cheap cameras"
WORKS = [
    (TIDES, ["Ida Lorn", "Per Vask"], 2019, "10.1234/cn.4", "Coastal Notes"),
    (MOTHS, ["Rolf Brek"], 2021, "10.48550/arxiv.2101.00001", "arXiv"),
    ("Coastal Notes", ["Mara Oduya"], 1990, "10.1234/cn", "Quay Series"),
]
BOTH = "Lorn, I., & Vask, P."
FOUND, UNCHECKED = ("found", "grounded"), ("not checked", "unknown")
MISSING = ("not in the catalogues", "hallucinated")
CITED = {
    f"{BOTH} (2019). {TIDES}. Coast. Notes, 4, 1-9. https://doi.org/10.1234/CN.4.": FOUND,
    f"LORN I, VASK P. {TIDES}[J]. Coastal Notes, 2019, 4(2): 1-9.": FOUND,
    f"{TIDES}. Ida Lorn and Per Vask, Coastal Notes, 2019.": FOUND,
    f"Lorn et al., {TIDES}, Coastal Notes 4 (2019) 1.": FOUND,
    f"The Lagoon Collaboration. {TIDES}. Coastal Notes. 2019;4:1-9.": FOUND,
    f"R. Brek. {MOTHS}. In ICML, 2021.": FOUND,
    "doi:10.1234/cn.4": FOUND,
    "arXiv:2101.00001v3": FOUND,
    "2101.00001": FOUND,
    "I. Lorn and P. Vask, Coast. Notes 4, 1 (2019), doi:10.1234/cn.4": FOUND,
    f"{BOTH} (2019). Tidal mixing in deep lagoons. Coastal Notes, 4, 1-9.": MISSING,
    f"{BOTH} (2019). {TIDES} and bays. Coastal Notes, 4, 1-9.": MISSING,
    "Oduya, M. (1990). A chapter that nobody wrote. In Do, A. (Ed.), Coastal Notes. Quay.": MISSING,
    f"{BOTH} (2019). {TIDES}, revisited. Coastal Notes, 4, 1-9.": UNCHECKED,
    f"{BOTH} (2019). Towards {TIDES}. Coastal Notes, 4, 1-9.": MISSING,
    f"{BOTH} (2019). {TIDES} Oslo: Quay.": UNCHECKED,
    f"{BOTH} (2019). {TIDES} PhD thesis, Quay University.": UNCHECKED,
    f"Lorn, I., with P. Vask. {TIDES}. Coastal Notes, 2019.": FOUND,
    f"Lorn, I. et Vask, P.-O. (dir.), {TIDES}, Oslo, 2019.": ("real title, other venue", "unknown"),
    f"I. Lorn & P. Vask – {TIDES}, Coastal Notes, 2019.": FOUND,
    f"I. Lorn, P. Vask, {TIDES} URL: https://example.org/tides": FOUND,
    "Brek, R. (2004). Interview with the author, Chicago, 4 May.": UNCHECKED,
    "R. T. Brek, Phys. Rev. Lett. 98, 120401 (2007).": UNCHECKED,
    "Brek, R.; Do, A. Angew. Chem., Int. Ed. 2010, 49, 1218.": UNCHECKED,
    "Brek, R. (2020). How I count owls at home. https://example.org/owls": UNCHECKED,
    "Brek, R. (2020). Counting owls by ear. PhD thesis, Quay University.": UNCHECKED,
    "Owl Core Team (2020). Owl: a language for counting. Owl Foundation, Oslo.": UNCHECKED,
    f"R. Brek. {MOTHS}. 2021. doi:10.1234/cn.4": ("identifier of another work", "hallucinated"),
    # A preprint's title often changes between its versions.
    "R. Brek. Cheap ways to count moths. arXiv:2101.00001, 2021.": (
        "identifier of another work",
        "unknown",
    ),
    f"{BOTH} (2019). {TIDES}. doi:10.9999/x": ("identifier not in the catalogues", "unknown"),
    "10.9999/x": ("identifier not in the catalogues", "unknown"),
    f"{BOTH} ({date.today().year + 5}). {TIDES}. Quay.": ("year in the future", "hallucinated"),
    f"{BOTH} (2019). {TIDES}. Annals of Shores, 4.": ("real title, other venue", "unknown"),
    f"Lorn, I. (2019). {TIDES}. Coastal Notes, 4.": ("real title, authors left out", "unknown"),
    f"Do, A. (2019). {TIDES}. Coastal Notes, 4.": ("real title, other authors", "hallucinated"),
    f"Лорн, И. (2019). {TIDES}. Coastal Notes, 4.": ("real title, other authors", "unknown"),
}


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("askagain.labelling.catalogues.client.time.sleep", lambda _: None)
    rows = [(title, "; ".join(names), *rest) for title, names, *rest in WORKS]
    pd.DataFrame(rows, columns=["title", "authors", "year", "doi", "venue"]).to_csv("works.csv")

    def check(entries, server=None, name="refs.txt"):
        (tmp_path / name).write_text("\n\n".join(entries), encoding="utf-8")
        local = FileCatalogue(file="works.csv", complete=True)
        catalogue = ServiceCatalogue(**server.entry) if server else local
        found = [one.finding for one in check_references(tmp_path / name, [catalogue]).references]
        return {one.reference.written or one.reference.id: one for one in found}

    return check


def verdicts(found):
    return {text: (str(one.outcome), one.label) for text, one in found.items()}


def test_findings_from_a_local_catalogue(check):
    assert verdicts(check(CITED)) == CITED


@pytest.mark.parametrize("service", ["openalex", "crossref"])
def test_findings_from_a_service_and_then_from_its_cache(check, service):
    with CatalogueServer(service, WORKS) as server:
        assert verdicts(check(CITED, server)) == CITED
        asked = len(server.queries), len(server.dois)
        assert verdicts(check(CITED, server)) == CITED
    assert (len(server.queries), len(server.dois)) == asked


def test_a_doi_costs_no_search(check):
    with CatalogueServer("openalex", WORKS) as server:
        [found] = check(list(CITED)[:1], server).values()
    assert found.checked == ("title", "authors", "year", "venue", "identifier")
    assert not server.queries


@pytest.mark.parametrize("reply", [(404, {}, ""), (400, {}, ""), (301, {}, ""), (200, {}, {})])
def test_a_service_that_takes_identifiers_otherwise_accuses_nobody(check, reply):
    real = [f"R. Brek. {MOTHS}. arXiv:2101.{number:05}, 2021." for number in range(1, 12)]
    works = [work[:3] for work in WORKS]
    with CatalogueServer(
        "openalex", works, fault=lambda q: reply if "10." in q else None
    ) as server:
        found = check([*real, "arXiv:2101.00001"], server)
    assert [found[text].unchecked[-1] for text in real] == ["identifier"] * len(real)
    assert {found[text].label for text in real} == {"grounded"}
    assert found["arXiv:2101.00001"].label == "unknown"


def test_a_doi_stays_within_its_path(check):
    with CatalogueServer("openalex", WORKS) as server:
        check(["doi:10.1234/../../authors/a1"], server)
    assert "10.1234/../../authors/a1" in server.dois


def test_an_identifier_alone_is_not_checked_while_the_service_fails(check):
    with CatalogueServer("openalex", WORKS, fault=lambda _: (500, {}, "")) as server:
        [found] = check(["doi:10.1234/cn.4"], server).values()
    assert (found.outcome, found.reason) == ("not checked", "OpenAlex failed on an identifier")


def test_a_record_that_names_only_its_first_authors_accuses_no_later_one(check, tmp_path):
    (tmp_path / "works.csv").write_text(f"title,authors\n{TIDES},Ida Lorn et al.")
    cited = [f"{who} (2019). {TIDES}. Quay." for who in (BOTH, "Do, A., & Vask, P.")]
    assert [check(cited)[text].label for text in cited] == ["grounded", "hallucinated"]


def test_entries_give_their_kind_venue_and_identifier(check):
    who = "author={Ida Lorn and others}, year=2019"
    entries = [
        f"@article{{a, title={{{TIDES}}}, {who}, journal={{Coast. Notes}}}}",
        f"@article{{b, title={{{TIDES}}}, {who}, eprint={{2101.00001}}}}",
        f"@article{{c, title={{Owls}}, {who}}}",
        f"@manual{{d, title={{Owls}}, {who}}}",
        f"@article{{e, title={{Owls}}, {who}, journal={{Owl blog}}}}",
        "@article{f, doi={10.1234/cn.4}}",
    ]
    other_work = ("identifier of another work", "hallucinated")
    expected = {
        "a": FOUND,
        "b": other_work,
        "c": MISSING,
        "d": UNCHECKED,
        "e": UNCHECKED,
        "f": FOUND,
    }
    assert verdicts(check(entries, name="refs.bib")) == expected
    ris = [
        f"TY  - JOUR\nID  - a\nTI  - {TIDES}\nJO  - Shores\nER  -",
        "TY  - ELEC\nID  - b\nTI  - Owls",
    ]
    expected = {"a": ("real title, other venue", "unknown"), "b": UNCHECKED}
    assert verdicts(check(ris, name="refs.ris")) == expected


@pytest.mark.parametrize(
    "citation",
    [
        f"{BOTH} (2019). {TIDES} Quay. Oslo.",
        f"Lorn I, Vask PQR {TIDES}. Coastal Notes 2019;4:1-9.",
        f"Lorn, I. (2019). Talk at the spring meeting. {TIDES}. Oslo.",
        f"Lorn, I., Bishop of Oslo. {TIDES}. Oslo: Quay, 2019.",
    ],
)
def test_a_citation_that_holds_its_authors_title_is_not_invented(check, citation):
    found = check([citation])[citation]
    assert (found.record.title, found.label != "hallucinated") == (TIDES, True)


@pytest.mark.parametrize("rule", ["———,", "———.", ","])
def test_a_rule_for_the_authors_above_is_checked_as_those_authors(check, rule):
    second = f"{rule} {TIDES}, Coastal Notes 4 (2019), 1-9."
    found = check([f"R. Brek, {MOTHS}, Moth Notes 2 (2021), 1-9.", second])[second]
    assert (found.outcome, found.label) == ("real title, other authors", "hallucinated")


def test_an_older_namesake_accuses_no_work_whose_authors_are_unknown(check, tmp_path):
    (tmp_path / "works.csv").write_text(f"title,authors,year\n{TIDES},Al Do,1708\n{TIDES},,2019")
    cited = [f"{BOTH} ({year}). {TIDES}. Quay." for year in (2019, 1708)]
    assert [check(cited)[text].label for text in cited] == ["unknown", "hallucinated"]


@pytest.mark.parametrize(
    ("recorded", "cited"),
    [
        ("Mohan B. R.; Ida Lorn", f"R MB, Lorn I. {TIDES}. In: Coasts; 2019."),
        ("Ida Lorn; Jin Hu; Wei Liu", f"I. LORN, J. HU, AND W. LIU, {TIDES}, in Coasts, 2019."),
    ],
)
def test_surnames_that_look_like_initials(check, tmp_path, recorded, cited):
    (tmp_path / "works.csv").write_text(f"title,authors\n{TIDES},{recorded}")
    assert check([cited])[cited].label == "grounded"
