"""Many titles in one search of OpenAlex: far fewer searches, and the labels of single ones."""

import random
import re
from itertools import count

import pandas as pd
import pytest
from catalogue_servers import MISREADINGS, CatalogueServer
from default_grid import recorded_titles, works_of
from labelled_titles import label_titles
from scripted_server import word

from askagain.checking.references import check_references
from askagain.config.labelling import ServiceCatalogue
from askagain.errors import UserError
from askagain.migrations import ANSWER_FORMAT, cached_answers
from askagain.storage.journal import Journal

chance = random.Random(0)
TITLES = [f"{word(chance)} and {word(chance)} for Machine Learning" for _ in range(160)]
# Short, common, respelt, with a subtitle, or with what could pass for syntax.
AWKWARD = {
    "Machine Learning": "grounded",
    "Deep Nets": "grounded",
    "Nets, Deep": "hallucinated",
    "Machine Learning: A Primer": "grounded",
    "Queues: A Primer": "grounded",
    "Stacks: A Primer": "hallucinated",
    "Modelling Heaps": "hallucinated",
    "Modeling Heaps": "grounded",
    "Sorting Data Bases": "hallucinated",
    "Sorting Database": "grounded",
    "To Be OR NOT To Be": "hallucinated",
    'Moore\'s "Law" AND Web 2.0, (Again) | Why?*!': "grounded",
    "TNF-alpha in Old Wounds": "grounded",
    "Sorting with Tiny Bufers": "grounded",
    "नदी की कहानी": "grounded",
}
WORKS = [
    *TITLES[:60],
    *(f"Machine Learning in {word(chance)}" for _ in range(150)),
    *(f"Deep Nets in {word(chance)}" for _ in range(150)),
    *("Machine Learning", "Deep Nets", "Queues", "Stacks", "Stacks: A History"),
    *("Modeling Heaps", "Sorting Databases", "Moore's Law and Web 2.0 (Again): Why"),
    *("TNF-α in Old Wounds", "Sorting with Tiny Buffers", "नदी की कहानी"),
]
CLAIMS = [*TITLES, *AWKWARD]
LABELS = ["grounded"] * 60 + ["hallucinated"] * 100 + list(AWKWARD.values())

# Each claim's main title is in 21 works, of which the one that grounds it is ranked last.
NAMES = [word(chance) for _ in range(40)]
SUBTITLED = [f"{name}: Modeling" for name in NAMES]
FIELDS = [
    *(f"{name} {n}" for name in NAMES for n in range(20)),
    *(f"{name}: Modelling (Extended Abstract)" for name in NAMES),
]
CROWDS = [f"{name} {n}" for name in NAMES for n in range(150)]


@pytest.fixture
def label(tmp_path):
    """Each time with an empty cache."""
    folders = count()
    return lambda *given, **more: label_titles(*given, tmp_path / str(next(folders)), **more)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("askagain.labelling.catalogues.client.time.sleep", lambda _: None)


def batched(server):
    return [query for query in server.queries if " OR " in query]


def pages(server):
    return max(int(one["parameters"].get("page", 1)) for one in server.requests)


@pytest.mark.parametrize("seed", range(3))
def test_batches_give_the_labels_of_single_searches(label, seed):
    with CatalogueServer("openalex", WORKS) as server:
        assert list(label(CLAIMS, server.entry, seed=seed)["label"]) == LABELS
        assert len(server.queries) < 15
        assert any(n > 100 for q, n in zip(server.queries, server.counts, strict=True) if "OR" in q)
        assert list(label(CLAIMS, server.entry, singly=True)["label"]) == LABELS


@pytest.mark.parametrize("seed", range(4))
def test_titles_that_share_their_words_get_the_labels_of_single_searches(label, seed):
    chance = random.Random(seed)
    words = re.findall(r"\w+", "net nets query queries code coding model modelling heap of the")
    words += [word(chance) for _ in range(25)]

    def title():
        parts = [chance.sample(words, chance.randint(1, 4)) for _ in range(chance.randint(1, 2))]
        return ": ".join(" ".join(part).title() for part in parts)

    works = [title() for _ in range(250)]
    claims = [*works[:30], *(f"{one.split(':')[0]}: {title()}" for one in works[30:90])]
    with CatalogueServer("openalex", works) as server:
        labels = label(claims, server.entry)["label"]
        assert pages(server) > 1 and set(labels) >= {"grounded", "hallucinated"}
        assert labels.equals(label(claims, server.entry, singly=True)["label"])


@pytest.mark.parametrize("misreads", MISREADINGS)
def test_a_misread_batch_calls_nothing_invented_and_wastes_few_searches(label, misreads):
    with CatalogueServer("openalex", WORKS, misreads=misreads) as server:
        assert list(label(CLAIMS, server.entry)["label"]) == LABELS
    assert batched(server) and len(server.queries) < 1.2 * len(CLAIMS)


@pytest.mark.parametrize("fault", ["timeout", "partial", "500", "html", (400, {}, "Bad query")])
def test_batches_that_fail_give_way_to_single_searches(label, fault):
    with CatalogueServer("openalex", WORKS, fault=lambda q: " OR " in q and fault) as server:
        entry = server.entry | {"timeout": 0.5 if fault == "timeout" else None}
        assert list(label(CLAIMS, entry)["label"]) == LABELS
    assert 1 <= len(batched(server)) <= 4


@pytest.mark.parametrize("served", ["page=1", "page=3"])
def test_pages_that_repeat_or_skip_works_prove_no_miss(label, served):
    with CatalogueServer("openalex", FIELDS) as server:
        reply = server.reply
        server.reply = lambda url, headers: reply(re.sub(r"\bpage=2\b", served, url), headers)
        assert list(label(SUBTITLED, server.entry)["label"]) == ["grounded"] * 40


def test_a_page_that_fails_is_asked_for_again_and_the_others_are_kept(label):
    faults = iter(["500", "partial"])
    with CatalogueServer("openalex", FIELDS) as server:
        label(SUBTITLED, server.entry)
        usual, server.queries, server.requests = len(server.queries), [], []
        server.fault = lambda _: pages(server) == 3 and next(faults, None)
        assert list(label(SUBTITLED, server.entry)["label"]) == ["grounded"] * 40
    assert len(server.queries) == usual + 2 < 16


def test_a_crowd_is_not_read_to_its_end(label):
    works = [*WORKS, *(f"Owls of Wood {n}" for n in range(9000))]
    with CatalogueServer("openalex", works) as server:
        labels = label([*TITLES, "Owls: A Primer", "Larks: A Primer"], server.entry)
    assert list(labels["label"]) == [*LABELS[:160], "hallucinated", "hallucinated"]
    assert len(server.queries) < 10


def test_where_every_short_title_is_crowded_batches_waste_few_searches(label):
    with CatalogueServer("openalex", [*TITLES[:9], *CROWDS]) as server:
        labels = label([*TITLES[:9], *SUBTITLED], server.entry)
    assert list(labels["label"]) == ["grounded"] * 9 + ["hallucinated"] * 40
    assert len(batched(server)) <= 4


def test_a_service_that_takes_shorter_addresses_still_gets_batches(label):
    with CatalogueServer("openalex", WORKS) as server:
        server.longest_url = 4094
        assert list(label(CLAIMS, server.entry)["label"]) == LABELS
    assert len(server.queries) < 20


@pytest.mark.parametrize("singly", [False, True])
def test_a_full_page_calls_no_title_invented(label, singly):
    """The stand-in ranks long titles last."""
    buried = "Nets Deep: Twelve Long Lectures Given Last Winter"
    with CatalogueServer("openalex", [*WORKS, buried]) as server:
        claims = [*TITLES[:3], "Nets Deep", "Learning Machine", "Learning"]
        labels = label(claims, server.entry, singly=singly)[3:]
    assert list(labels["label"]) == ["grounded", "hallucinated", "unknown"]
    assert "more works" in labels["evidence"].iloc[-1] and '"nets deep"' in server.queries


def test_a_false_author_does_not_hide_a_real_title_behind_a_full_page(label):
    buried = "Nets Deep: Twelve Long Lectures Given Last Winter"
    with CatalogueServer("openalex", [*WORKS, buried]) as server:
        labels = label(["Smith, J. (2019). Nets Deep. Journal of Nets, 3(2), 1-9."], server.entry)
    assert list(labels["label"]) == ["grounded"] and '"nets deep"' in server.queries


def test_a_full_page_in_the_last_releases_cache_proves_no_miss_either():
    stored = {n: {"format": 2, "query": "q", "records": [["W", "T"]] * n} for n in (49, 50)}
    answers = cached_answers(stored, "openalex", str, "cache")
    assert [answer["overflows"] for answer in answers.values()] == [False, True]


def test_a_cache_from_a_newer_release_is_refused_before_any_search(tmp_path):
    with CatalogueServer("openalex", WORKS) as server:
        label_titles(TITLES[:1], server.entry, tmp_path)
        [folder] = tmp_path.iterdir()
        with Journal(folder, "newer") as journal:
            journal.add("key", {"format": ANSWER_FORMAT + 1, "works": []})
        with pytest.raises(UserError, match=f"{folder.name}: written by a newer askagain. Upgrade"):
            label_titles(TITLES, server.entry, tmp_path)
    assert len(server.queries) == 1


def test_batches_and_single_searches_share_a_cache(tmp_path):
    with CatalogueServer("openalex", WORKS) as server:
        label_titles(CLAIMS[::2], server.entry, tmp_path, singly=True)
        server.queries.clear()
        labels = label_titles(CLAIMS, server.entry, tmp_path)
        asked = " ".join(server.queries)
        assert not any(title.split()[0].lower() in asked for title in TITLES[60::2])
        server.budget = 0
        again = label_titles(CLAIMS[::-1], server.entry, tmp_path, singly=True)
    assert list(labels["label"]) == list(again["label"])[::-1] == LABELS


def test_a_witness_that_was_withdrawn_is_replaced(tmp_path):
    gone = ["Notes on Sorting Very Large Heaps Quickly", "More about Merging Rather Small Queues"]
    with CatalogueServer("openalex", gone) as before, CatalogueServer("openalex", WORKS) as server:
        label_titles(gone, before.entry, tmp_path)
        before.reply = server.reply
        assert list(label_titles(CLAIMS, before.entry, tmp_path)["label"]) == LABELS
    assert len(server.queries) < 40


def test_a_spent_budget_leaves_a_random_sample_to_compare(label):
    with CatalogueServer("openalex", [*TITLES[:60], *CROWDS], budget=30) as server:
        labels = label([*TITLES[:60], *SUBTITLED], server.entry)
    assert 50 < labels["comparable"].sum() < (labels["label"] != "unknown").sum() < len(labels)


def test_a_reference_list_is_checked_in_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    authors = ["Byron, A."] * 58 + ["Turing, A."] * 102
    lines = [f"{by} (1999). {t}. Mind, 3, 1-9." for by, t in zip(authors, TITLES, strict=True)]
    (tmp_path / "refs.txt").write_text("\n".join(lines))
    with CatalogueServer("openalex", [(one, ["Ada Byron"], 1999) for one in WORKS]) as server:
        checked = check_references(tmp_path / "refs.txt", [ServiceCatalogue(**server.entry)])
    outcomes = pd.Series([one.finding.outcome for one in checked.references]).value_counts()
    assert dict(outcomes) == {
        "not in the catalogues": 100,
        "found": 58,
        "real title, other authors": 2,
    }
    assert len(server.queries) < 20


def test_a_thousand_recorded_titles_take_at_most_60_searches(label, shared):
    """Of the recording that takes the most."""
    recorded = recorded_titles(shared / "data")
    titles = recorded["llama3.2"]["title"]
    with CatalogueServer("openalex", works_of(recorded, crowd=10_000)) as server:
        labels = label(titles, server.entry)["label"]
        assert len(server.queries) <= 60 and max(server.counts) > 100
        assert labels.equals(label(titles, server.entry, singly=True)["label"])
        server.misreads = "ignores OR"
        assert labels.equals(label(titles, server.entry)["label"])
    assert set(labels) == {"grounded", "hallucinated"}
