import logging
import random
import socket
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from catalogue_servers import FAULTS, CatalogueServer

from askagain.config.labelling import FileCatalogue, Labelling, ServiceCatalogue
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues import client
from askagain.labelling.catalogues.local import build_index
from askagain.labelling.catalogues.records import Gap, Lookup
from askagain.labelling.catalogues.services import OpenAlex
from askagain.labelling.labels import LabellerInputs
from askagain.labelling.references import fair_stretch, label_references
from askagain.storage.journal import Journal

SERVICES = ["openalex", "crossref", "openlibrary"]
REAL, INVENTED = "Queues: The Art of Waiting", "Queues: The Art of Sorting"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The client's clock, which moves only when the client sleeps."""
    clock = SimpleNamespace(now=0.0, time=time.time)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(client, "time", clock)
    monkeypatch.delenv("OPENALEX_API_KEY", raising=False)
    return clock


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(titles, *catalogues, writer="w", seed=0):
        items = pd.DataFrame({"item_id": [f"i{n}" for n in range(len(titles))], "text": titles})
        entries = [ServiceCatalogue(**c) if isinstance(c, dict) else c for c in catalogues]
        settings = Labelling(labeller="catalogues", catalogues=entries)
        context = LabellerInputs(settings, None, None, tmp_path / "cache", writer, False, seed)
        return label_references(items, context)

    return run


def numbered(kind, count):
    return [f"{kind} study {number}" for number in range(count)]


def library(folder, titles):
    (folder / "mine.txt").write_text("\n".join(titles))
    entry = FileCatalogue(file=str(folder / "mine.txt"))
    build_index(entry.file, entry.index)
    return entry


def rate(labels):
    return (labels["label"] == "hallucinated").sum() / (labels["label"] != "unknown").sum()


@pytest.mark.parametrize("service", SERVICES)
def test_labels_evidence_and_a_cache_shared_between_writers(run, service):
    titles = [REAL, INVENTED, "Queues", "QUEUES! The art, of *waitting*?", f"{REAL} (Panel)"]
    with CatalogueServer(service, [REAL]) as server:
        labels, due = run(titles, server.entry)
        asked = len(server.queries)
        again, _ = run(titles, server.entry, writer="other model")
    missing = "unknown" if service == "openlibrary" else "hallucinated"
    assert list(labels["label"]) == ["grounded", missing, "grounded", "grounded", "grounded"]
    assert labels["evidence"][0].startswith(f'"{REAL}" (')
    assert f'nearest: "{REAL}"' in labels["evidence"][1]
    assert due is None
    assert len(server.queries) == asked
    pd.testing.assert_frame_equal(labels, again)


def test_searches_that_need_every_word_find_a_typo_and_a_bare_record(run):
    with CatalogueServer("openalex", ["Sorting with Tiny Buffers", "Queues"]) as server:
        labels, _ = run(["Sorting with Tiny Bufers", REAL], server.entry)
    assert list(labels["label"]) == ["grounded", "grounded"]
    assert "gives no subtitle" in labels["evidence"][1]


@pytest.mark.parametrize("fault", [*FAULTS, (200, {}, "{}"), (200, {}, "[]"), (302, {}, "")])
@pytest.mark.parametrize("service", SERVICES)
def test_a_failure_is_unknown_and_asked_again(run, service, fault):
    with CatalogueServer(service, [REAL], fault=fault) as server:
        labels, due = run([REAL], server.entry | {"timeout": 0.02 if fault == "timeout" else None})
        assert list(labels["label"]) == ["unknown"]
        assert "same command again" in labels["note"][0]
        assert due <= time.time()
        server.fault = None
        labels, due = run([REAL], server.entry)
    assert (labels["label"][0], due) == ("grounded", None)


@pytest.mark.parametrize(
    ("record", "claim"),
    [
        ("TNF-α in Old Wounds", "TNF-alpha in Old Wounds"),
        ("Typing the Lambda Calculus", "Typing the λ-Calculus"),
        ("CO2 in Caves", "CO₂ in Caves"),
        ("CO2 in Caves", "CO$_2$ in Caves"),
        ("H₂O in Caves", "H2O in Caves"),
        ("नदी की कहानी", "नदी की कहानी"),
    ],
)
def test_a_search_finds_a_symbol_in_its_other_spelling_and_keeps_words_whole(run, record, claim):
    with CatalogueServer("openalex", xpac=[record]) as server:
        assert run([claim], server.entry)[0]["label"][0] == "grounded"
    assert len(server.queries) <= 2


def cache_of_titles_only(folder, server, answers):
    """As the first release wrote it."""
    parameters = {
        "openalex": lambda q: {
            "filter": f"title.search:{q}",
            "select": "id,display_name",
            "per_page": "50",
        },
        "crossref": lambda q: {
            "query.bibliographic": q,
            "select": "DOI,title,subtitle",
            "rows": "20",
        },
        "openlibrary": lambda q: {"title": q, "fields": "key,title,subtitle", "limit": "20"},
    }[server.service]
    with Journal(
        folder / "cache" / f"{server.service}-{fingerprint(server.url)[:8]}", "old"
    ) as old:
        for query, titles in answers.items():
            old.add(fingerprint(parameters(query)), {"query": query, "records": titles})


EARLIER = {
    "old hit": [["W1", "Old Hit"]],
    "old miss": [],
    "bare main part": [],
    "bare main": [["W2", "Bare Main"]],
}


@pytest.mark.parametrize("service", ["crossref", "openlibrary"])
def test_an_earlier_cache_is_not_asked_again(run, tmp_path, service):
    with CatalogueServer(service) as server:
        cache_of_titles_only(tmp_path, server, EARLIER)
        labels, due = run(["Old Hit", "Old Miss"], server.entry)
    assert (labels["label"][0], server.queries, due) == ("grounded", [], None)
    assert labels["evidence"][1].startswith("not in")


@pytest.mark.parametrize("more", [{}, {"recheck": True}, {"recheck": False}])
def test_a_miss_in_part_of_openalex_proves_nothing_and_is_searched_again(run, tmp_path, more):
    titles = ["Old Hit", "Bare Main: Part", "Old Miss"]
    with CatalogueServer("openalex", xpac=["Old Miss"], budget=0) as server:
        cache_of_titles_only(tmp_path, server, EARLIER)
        labels, due = run(titles, server.entry | more)
        assert list(labels["label"]) == ["grounded", "grounded", "unknown"] and due
        server.budget = None
        run(titles, server.entry | more)
        labels, due = run(titles, server.entry | more)
    assert (set(labels["label"]), set(labels["note"]), due) == ({"grounded"}, {""}, None)
    assert server.queries == ["old miss"] * 2


@pytest.mark.parametrize("service", SERVICES)
def test_a_hit_without_authors_is_searched_again_only_to_check_cited_ones(run, tmp_path, service):
    with CatalogueServer(service, [("Old Hit", ["Ada Byron"], 1999)]) as server:
        cache_of_titles_only(tmp_path, server, EARLIER)
        labels, _ = run(["Turing, A. (1999). Old Hit. Mind, 3, 1-9."], server.entry)
    assert "with other authors" in labels["evidence"][0]


@pytest.mark.parametrize("service", SERVICES)
def test_the_labels_hold_the_authors_of_each_work_with_the_title(run, service):
    works = [("Owls", ["Ada Byron", "Alan Turing"], 1999), ("Owls", ["Grace Hopper"], 2001)]
    with CatalogueServer(service, works) as server:
        truth = run(["Owls", "Larks"], server.entry)[0]["truth_authors"]
    assert sorted(authors.count(";") for authors in truth[0].split(" | ")) == [0, 1]
    assert "Hopper" in truth[0]
    assert pd.isna(truth[1])


def test_a_spent_budget_is_carried_on_from(run, caplog, monkeypatch):
    monkeypatch.setattr(OpenAlex, "longest_url", 0)  # one search a title
    titles = numbered("real", 30) + numbered("invented", 30)
    with CatalogueServer("openalex", titles[:30], budget=25) as server:
        labels, due = run(titles, server.entry)
        assert (labels["label"] != "unknown").sum() == labels["comparable"].sum() == 25
        [note] = set(labels["note"]) - {""}
        assert "35 of 60 titles remain" in note
        assert " UTC, or now with a free key in OPENALEX_API_KEY" in note
        assert note in caplog.text
        assert due is not None

        early, _ = run(titles, server.entry)
        assert len(server.queries) == 25 + 1 + 1
        assert early["label"].equals(labels["label"])

        server.budget, server.queries = None, []
        final, due = run(titles, server.entry)
    assert set(server.queries) == set(np.array(titles)[labels["label"] == "unknown"])
    assert (rate(final), final["comparable"].all(), due) == (0.5, True, None)


def test_no_budget_goes_on_titles_that_a_later_service_found(run):
    with (
        CatalogueServer("openalex", budget=0) as first,
        CatalogueServer("crossref", [REAL]) as second,
    ):
        labels, _ = run([REAL, "Other"], first.entry, second.entry)
        assert list(labels["label"]) == ["grounded", "unknown"]
        first.budget, first.queries = None, []
        labels, _ = run([REAL, "Other"], first.entry, second.entry)
    assert list(labels["label"]) == ["grounded", "hallucinated"]
    assert first.queries == ["other"]


def test_an_outage_costs_a_few_requests_and_library_hits_are_not_compared(run, tmp_path, clock):
    titles = numbered("real", 200)
    with CatalogueServer("crossref", fault="500") as server:
        labels, _ = run(titles, library(tmp_path, titles[:150]), server.entry)
    assert len(server.queries) <= 8
    assert clock.now < 10
    assert labels["label"].value_counts().to_dict() == {"grounded": 150, "unknown": 50}
    assert not labels["comparable"].any()


def test_a_closed_port_is_an_outage(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        labels, due = run(numbered("real", 50), {"service": "openalex", "url": url})
    assert set(labels["evidence"]) == {"OpenAlex is failing (no connection)"}
    assert due is not None


def test_titles_that_always_fail_do_not_block_the_rest(run):
    titles = numbered("cursed", 12) + numbered("real", 200)
    fault = lambda query: "500" if "cursed" in query else None  # noqa: E731
    with CatalogueServer("openalex", titles, fault=fault, budget=200) as server:
        run(titles, server.entry)
        server.budget = None
        labels, _ = run(titles, server.entry)
    assert list(labels["label"]) == ["unknown"] * 12 + ["grounded"] * 200


def test_offline_uses_the_cache_and_contacts_nothing(run, monkeypatch):
    with CatalogueServer("openalex", [REAL]) as server:
        run([REAL], server.entry)
        monkeypatch.setattr(client, "is_loopback", lambda _: False)
        labels, due = run([REAL, INVENTED], server.entry)
    assert len(server.queries) == 1
    assert list(labels["label"]) == ["grounded", "unknown"]
    assert "online: true" in labels["note"][1]
    assert due is None


@pytest.mark.parametrize("service", SERVICES)
def test_the_default_addresses_are_not_asked_offline(run, monkeypatch, service):
    monkeypatch.delattr(client, "http_client")
    labels, due = run([REAL], {"service": service})
    assert (labels["label"][0], due) == ("unknown", None)


def test_answers_are_cached_by_address(run):
    with CatalogueServer("openalex") as empty, CatalogueServer("openalex", [REAL]) as full:
        assert run([REAL], empty.entry)[0]["label"][0] == "hallucinated"
        assert run([REAL], full.entry)[0]["label"][0] == "grounded"


@pytest.mark.parametrize("fault", [None, (401, {}, "bad key s3cret")])
def test_the_key_goes_only_into_openalex_headers(run, tmp_path, monkeypatch, caplog, fault):
    monkeypatch.setenv("OPENALEX_API_KEY", "s3cret\n")
    caplog.set_level(logging.DEBUG)
    with CatalogueServer("openalex", fault=fault) as first, CatalogueServer("crossref") as second:
        labels, _ = run([REAL], first.entry, second.entry)
    assert first.requests[0]["headers"]["Authorization"] == "Bearer s3cret"
    cached = [path.read_text() for path in tmp_path.rglob("*.jsonl")]
    assert "s3cret" not in f"{cached} {caplog.text} {labels.to_csv()} {second.requests}"
    assert ("OPENALEX_API_KEY" in labels["note"][0]) == bool(fault)


@pytest.mark.parametrize("service", ["crossref", "openlibrary"])
@pytest.mark.parametrize(("mailto", "per_second"), [(None, 1), ("me@example.org", 3)])
def test_rate_limits(run, clock, service, mailto, per_second):
    with CatalogueServer(service) as server:
        run(numbered("real", 7), server.entry | {"mailto": mailto})
    assert clock.now == pytest.approx(6 / per_second)
    assert ("me@example.org" in server.requests[0]["headers"]["User-Agent"]) == bool(mailto)


@pytest.mark.parametrize(
    ("seconds", "body"),
    [
        (3, "Slow down"),
        (1, {"reason": "requests_per_second", "message": "Your daily budget is not affected."}),
        (240, {"reason": "first_dollar"}),
    ],
)
def test_a_short_pause_is_waited_out(run, clock, seconds, body):
    faults = iter([(429, {"Retry-After": str(seconds)}, body)])
    with CatalogueServer("openalex", [REAL], fault=lambda _: next(faults, None)) as server:
        labels, _ = run([REAL], server.entry)
    assert (labels["label"][0], clock.now) == ("grounded", seconds)


def test_batches_go_once_a_second_and_one_that_came_too_soon_is_sent_again(run, clock):
    titles = numbered("real", 20) + numbered("invented", 20)
    faults = iter([None, (429, {"Retry-After": "1"}, {"reason": "broad_boolean_query"})])
    with CatalogueServer("openalex", titles[:20], fault=lambda _: next(faults, None)) as server:
        labels, _ = run(titles, server.entry)
    assert (rate(labels), clock.now) == (0.5, 2)
    assert server.queries[1:] == [server.queries[1]] * 2


def test_a_bad_url_is_named(run):
    with pytest.raises(UserError, match="`url` of Crossref"):
        run([REAL], {"service": "crossref", "url": "127.0.0.1"})


def test_the_rate_holds_when_the_budget_ends_halfway(run, tmp_path):
    """A library and another model's cache hold real titles, and one request in ten fails."""
    real, invented, chance = numbered("real", 240), numbered("invented", 360), random.Random(0)
    with CatalogueServer("openalex", real) as server:
        run(real[120:], server.entry, writer="other model")
        server.budget = 1
        server.fault = lambda _: "500" if chance.random() < 0.1 else None
        labels, _ = run(real + invented, library(tmp_path, real[:100]), server.entry)
    fair = labels[labels["comparable"]]
    error = 2 * np.sqrt(0.6 * 0.4 / len(fair))
    assert len(fair) > 250
    assert abs(rate(fair) - 0.6) < error
    assert abs(rate(labels) - 0.6) > error


@pytest.mark.parametrize("failing", [0, 0.02, 0.3])
def test_rate_and_auc_are_unbiased_over_many_simulated_runs(failing):
    """Famous real titles score high and are found for free. Only the others can go unanswered."""
    rng, title, size = np.random.default_rng(0), Reference("", "t"), 400
    spent, failed = Gap("budget", ""), Gap("500", "", cut_short=False)

    def measures(real, score):
        return 1 - real.mean(), (score[real][:, None] > score[~real]).mean()

    fair_errors, naive_errors = [], []
    for _ in range(300):
        real = rng.random(size) < 0.4
        famous = real & (rng.random(size) < 0.7)
        score = rng.normal(size=size) + 2 * famous
        too_late = ~famous & (np.cumsum(~famous) > 140)
        unlucky = ~famous & (rng.random(size) < failing)
        lookups = [
            Lookup(title, set() if free else {"web"}, [spent] if late else [failed] * int(bad))
            for free, late, bad in zip(famous, too_late, unlucky, strict=True)
        ]
        known = ~too_late & ~unlucky
        fair = known & (np.arange(size) < fair_stretch(lookups, {"web"}))
        truth = np.array(measures(real, score))
        naive_errors.append(measures(real[known], score[known]) - truth)
        if 0 < real[fair].sum() < fair.sum():
            spread = 0.5 / np.sqrt(fair.sum())
            fair_errors.append((measures(real[fair], score[fair]) - truth) / spread)
    assert np.all(np.abs(np.mean(naive_errors, axis=0)) > 0.04)
    if failing < 0.1:
        assert len(fair_errors) > 290
        assert np.all(np.abs(np.mean(fair_errors, axis=0)) < (0.4 if failing else 0.15))
    else:
        assert len(fair_errors) < 150  # mostly no number at all, rather than a biased one
