import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from logged import logged
from scripted_server import asks_for_a_verdict

from askagain import Checker, Filter, UserError

SONG = "Who wrote the song Jolene?"
PARAGRAPH = "Ada Brandt was born in Oslo in 1921. She won the Lumen Prize in {}."


def singer(prompt, seed):
    if asks_for_a_verdict(prompt):
        return "Yes"
    return PARAGRAPH.format(1950 + seed % 40) if "Brandt" in prompt[-1] else "Dolly Parton"


@pytest.fixture
def open_checker(server):
    server.script, opened = singer, []

    def make(**options):
        opened.append(Checker("tiny:1b", server=server.url, **options))
        return opened[-1]

    yield make
    for checker in opened:
        checker.close()


def test_a_supplied_wrong_answer_scores_low_however_well_the_samples_agree(open_checker):
    checker = open_checker()
    wrong, right = checker.check(SONG, "Banana"), checker.check(SONG, "It was Dolly Parton.")
    assert (wrong.score, right.score) == (0, 1)
    assert [sample.text for sample in wrong.evidence.samples] == ["Dolly Parton"] * 3


def test_the_model_answers_where_no_answer_is_given(open_checker, server):
    server.logprobs = False
    found = open_checker().check(SONG)
    assert (found.answer, found.score, found.method.name) == ("Dolly Parton", 1, "support")
    assert server.n_chats == 4


def test_a_paragraph_is_sampled_by_the_bare_question_and_scored_by_sentence(open_checker, server):
    found = open_checker().check("Who was Ada Brandt?", PARAGRAPH.format(1876))
    assert found.sentences[0].score > found.sentences[1].score
    assert "none of 3 samples has “1876”" in str(found.sentences[1].evidence)
    assert {len(chat["messages"]) for chat in server.chats} == {1}


def test_many_come_back_in_their_order_whatever_their_form(open_checker):
    checker = open_checker(samples=3)
    rows = [SONG, (SONG, "Banana"), {"prompt": None, "question": SONG, "answer": "Parton"}]
    assert [found.answer for found in checker.check_many(rows)] == [
        "Dolly Parton",
        "Banana",
        "Parton",
    ]
    table = pd.DataFrame({"Question": [SONG] * 2, "Response": ["Banana", "Dolly Parton"]})
    assert [found.score for found in checker.check_many(table)] == [0, 1]
    assert checker.check_many([]) == []


def test_threads_and_tasks_share_one_checker_and_ask_nothing_twice(open_checker, server):
    checker = open_checker(samples=3)
    pairs = [(f"Who wrote song {n % 4}?", ["Banana", "Dolly Parton"][n % 2]) for n in range(24)]

    async def together():
        return await asyncio.gather(*(checker.acheck(*pair) for pair in pairs))

    with ThreadPoolExecutor(8) as threads:
        by_threads = list(threads.map(lambda pair: checker.check(*pair), pairs))
    assert by_threads == asyncio.run(together()) == asyncio.run(checker.acheck_many(pairs))
    assert [found.score for found in by_threads] == [0, 1] * 12
    assert server.n_chats == 4 * 3


def test_a_check_leaves_the_event_loop_free_and_closing_waits_for_it(open_checker, server):
    asked, may_answer = threading.Event(), threading.Event()

    def slow(prompt, seed):
        asked.set()
        assert may_answer.wait(60)
        return "Dolly Parton"

    server.script = slow

    async def use():
        async with open_checker(samples=2) as checker:
            checking = asyncio.create_task(checker.acheck(SONG, "Dolly Parton"))
            await asyncio.to_thread(asked.wait, 60)
            asyncio.get_running_loop().call_later(0.05, may_answer.set)
        return checker, await checking

    checker, found = asyncio.run(use())
    assert found.score == 1
    with pytest.raises(UserError, match="closed"):
        checker.check(SONG)


def test_a_journal_serves_other_checkers_even_while_the_first_is_open(
    open_checker, server, tmp_path
):
    first = open_checker(journal=tmp_path).check(SONG, "Banana")
    assert open_checker(journal=tmp_path).check(SONG, "Banana") == first
    assert server.n_chats == 3


def test_a_filter_sets_the_number_of_samples(open_checker, server):
    fitted = Filter.fit(logged(120, n_samples=4), fdr=0.2)
    checker = open_checker(filter=fitted)
    assert [checker.check(SONG, answer).keep for answer in ("Banana", None)] == [False, True]
    assert server.n_chats == 4 + 1
    with pytest.raises(UserError, match="4 samples each, not 9"):
        open_checker(filter=fitted, samples=9)


@pytest.mark.parametrize("model", ["nli", {"name": "mine", "recording": "log.jsonl"}])
def test_what_cannot_chat_is_refused(model):
    with Checker(model) as checker, pytest.raises(UserError, match="Name a chat model"):
        checker.check(SONG)


def test_an_endpoint_is_named_as_in_a_config(server):
    server.script = singer
    entry = {"name": "api", "openai": {"url": f"{server.url}/v1", "model": "tiny:1b"}}
    with Checker(entry) as checker:
        assert checker.check(SONG, "Dolly Parton").score == 1


def test_a_failure_to_connect_is_told_and_does_not_spoil_the_checker(open_checker, server):
    checker, digests = open_checker(), server.digests
    server.digests = {}
    with pytest.raises(UserError, match="not in Ollama"):
        checker.check(SONG, "Banana")
    server.digests = digests
    assert checker.check(SONG, "Banana").score == 0


@pytest.mark.parametrize(
    ("use", "said"),
    [
        (lambda make: make().check(" "), "question is empty"),
        (lambda make: make().check_many(SONG), "use `check` for one"),
        (lambda make: make(filter="filter.json"), "Filter.load"),
        (lambda make: make(samples=-1), "`samples` must be"),
        (lambda make: Checker({"nam": "x"}), "Did you mean `name`"),
    ],
)
def test_a_wrong_call_is_explained_before_anything_is_asked(open_checker, server, use, said):
    with pytest.raises(UserError, match=said):
        use(open_checker)
    assert server.n_chats == 0


def test_its_own_answer_is_scored_by_the_default_formula(open_checker, server):
    found = open_checker().check(SONG)
    # The server gives each token .6, and "Yes" three times the chance of "No".
    assert found.score == pytest.approx((1 + 0.6**2 + 0.75) / 3)
    assert "token probability 0.36; P(True) 0.75" in str(found.evidence)
    assert [chat["options"]["temperature"] for chat in server.chats] == [0.2, 1, 1, 1, 0.2]


def test_many_keep_one_kind_of_prompt_in_the_servers_cache_and_score_as_one_does(
    open_checker, server
):
    questions = [f"Who wrote song {n}?" for n in range(12)]
    open_checker().check_many(questions)
    verifies = [asks_for_a_verdict([prompt]) for prompt in server.prompts()]
    assert verifies == [False] * (12 * 4) + [True] * 12
    assert open_checker().check_many(questions) == list(map(open_checker().check, questions))
    mixed = open_checker().check_many([*questions, (SONG, "Banana")])
    assert {found.method.name for found in mixed} == {"support"}


def test_a_confident_refusal_gets_no_score(open_checker, server):
    server.script = lambda prompt, seed: "I don't know."
    assert open_checker().check(SONG).score is None


def test_a_filter_on_the_formula_takes_the_models_own_answers_alone(open_checker):
    rows = [row | {"logprob": -1.2, "p_true": 0.75} for row in logged(120, n_samples=3)]
    checker = open_checker(filter=Filter.fit(rows, fdr=0.2))
    assert checker.check(SONG).keep
    with pytest.raises(UserError, match="support_only"):
        checker.check(SONG, "Banana")
    assert (
        open_checker(filter=Filter.fit(rows, fdr=0.2, support_only=True))
        .check(SONG, "Dolly Parton")
        .keep
    )


def test_a_long_answer_of_its_own(open_checker, server):
    found = open_checker(long=True).check("Who was Ada Brandt?")
    assert found.sentences[0].score > found.sentences[1].score
    assert set(server.prompts()) == {"Who was Ada Brandt?"}


def test_an_empty_reply_is_not_kept_and_stops_no_batch(open_checker, server):
    rows = [row | {"logprob": -1.0, "p_true": 0.5} for row in logged(40, n_samples=3)]
    checker = open_checker(filter=Filter.fit(rows, fdr=0.3))
    server.script = lambda prompt, seed: "" if "Silence" in prompt[-1] else singer(prompt, seed)
    silent, answered = checker.check_many(["Silence?", SONG])
    assert (silent.score, silent.keep) == (None, False)
    assert answered.probability is not None


def test_two_open_checkers_on_one_journal_pay_once(open_checker, server, tmp_path):
    first, second = open_checker(journal=tmp_path), open_checker(journal=tmp_path)
    for one, other, question in (
        (first, second, SONG),
        (second, first, "Who?"),
        (first, second, "Eh?"),
    ):
        found, calls = one.check(question), server.n_chats
        assert (other.check(question), server.n_chats) == (found, calls)
