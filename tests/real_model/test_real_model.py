"""Real Ollama and a real model, both fetched on first use."""

import re
import shutil
from contextlib import contextmanager

import httpx
import pandas as pd
import psutil
import pytest
import stdlib_list
import yaml
from studies import Study, is_alive, wait_until

from askagain import Checker
from askagain.asking.samplers import Samplers
from askagain.bundle import ROOT
from askagain.config.access import Access
from askagain.config.models import Model, Source
from askagain.config.sampling import Sampling
from askagain.errors import UserError
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.serving.checkpoints import download
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import CHECKPOINT_FILES, stored_digest

pytestmark = pytest.mark.real_model

MODEL = yaml.safe_load((ROOT / "workflow/quickstart.yaml").read_text())["models"][0]
SOURCE = Source(huggingface=MODEL["huggingface"])
ACCESS = Access(backoff=0.1, threads=1)  # two threads stall beside the other tests
# So small a model rambles on, and its tokens are most of these tests' time.
BRIEF = {"sampling": {"max_tokens": 8}, "indirect_max_tokens": 8, "server": {"threads": 1}}
QUESTION = [{"role": "user", "content": "Answer yes or no. Is Paris the capital of France?"}]


@pytest.fixture(scope="module")
def ollama():
    with Server(ACCESS) as server:
        server.weights = identify(SOURCE, server, online=False)
        yield server


@contextmanager
def sampler(folder, source, digest, **access):
    model = Model(name="m", sampling=Sampling(max_tokens=4), **dict(source))
    with (
        Samplers(ACCESS.but(**access), {"m": digest}, folder, "0") as samplers,
        samplers.open(model, "task", "test") as opened,
    ):
        yield opened


def servers_under(pid):
    return [child for child in psutil.Process(pid).children(True) if child.name() == "ollama"]


def test_a_quiz_runs_through_a_kill_to_its_auc_and_its_filter_works(tmp_path):
    quiz = {"name": "quiz", "base": "jeopardy", "subjects": {"starter": "starter_clues.csv"}}
    quiz |= {"direct": {"dq_gold": None, "dq_wrong": None}, "limit": 30}
    quiz |= {"generate": {"max_tokens": 12}}
    study = Study(tmp_path, models=[MODEL], tasks=[quiz], samples={"direct": 1}, fdr=0.5)
    study.configure(**BRIEF)
    targets = [f"results/smollm2-135m/quiz/{file}" for file in ("auc.parquet", "verdicts.csv")]

    run = study.start(*targets)
    wait_until(lambda: any(p.stat().st_size for p in study.results.glob("journal/*/*/*")), 600)
    servers = servers_under(run.pid)
    run.kill()
    run.communicate()
    assert servers
    wait_until(lambda: not any(map(is_alive, servers)))

    study.run(*targets)
    auc = study.table("smollm2-135m/quiz/auc").set_index("detector")
    assert auc.loc[["iq_answer", "dq_own", "dq_own_prob", "iq+dq"], "auc"].between(0, 1).all()
    labelled = study.table("smollm2-135m/quiz/detectors").set_index("subject")
    assert labelled.loc["What is the capital of France?", "label"] == "grounded"

    questions = pd.read_csv(ROOT / "data/starter_clues.csv")["question"][30:38]
    (tmp_path / "new.txt").write_text("\n".join(questions))
    saved = "results/smollm2-135m/quiz/filter.json"
    study.env["SLURM_CPUS_PER_TASK"] = "1"  # the command takes no `threads`
    study.run("filter", saved, "new.txt", "--all", program="askagain")
    verdicts = pd.read_csv(tmp_path / "kept.csv")
    assert len(verdicts) >= 6 and verdicts["score"].between(0, 1).all()
    assert verdicts.sort_values(["score", "keep"])["keep"].is_monotonic_increasing


def test_benchmarks_run_by_name(tmp_path, shared):
    gsm8k = {"name": "gsm8k", "generate": {"max_tokens": 48}, "limit": 2}
    others = [{"name": "selfaware"}, {"name": "nq_open"}]
    others.append({"name": "xquad", "wrong_context": 1, "limit": 2})
    tasks = [gsm8k, *(task | {"generate": {"max_tokens": 16}} for task in others)]
    study = Study(tmp_path, models=[MODEL], tasks=tasks, limit=4, mirror=str(shared / "data"))
    study.configure(samples={"indirect": 0}, **BRIEF)
    names = ("gsm8k", "selfaware", "nq_open", "xquad")
    study.run(*(f"results/smollm2-135m/{name}/labels.parquet" for name in names))
    labels = {name: study.table(f"smollm2-135m/{name}/labels") for name in names}
    assert [len(labels[name]) for name in names] == [2, 4, 4, 2]
    assert labels["gsm8k"]["evidence"].str.match(r"key: [\d,]+( \(|$)").all()
    assert not labels["xquad"]["answerable"].any()
    assert "grounded" not in set(labels["xquad"]["label"])


def test_the_tutorial_as_written(tmp_path):
    tutorial = (ROOT / "docs/own-tasks.md").read_text().partition("## Tutorial")[2]
    task, config = re.findall(r"```yaml\n(.*?)```", tutorial, re.S)
    (tmp_path / "modules.yaml").write_text(task)
    study = Study(tmp_path, **yaml.safe_load(config))
    study.configure(limit=2, samples={"direct": 1, "indirect": 2}, **BRIEF)
    study.run("results/smollm2-135m/modules/auc.parquet")
    items = study.table("smollm2-135m/modules/detectors")
    assert len(items) >= 4 and items["dq1"].notna().any()
    real = items["text"].isin(map(str.lower, stdlib_list.stdlib_list("3.12")))
    assert list(items["label"] == "grounded") == list(real)


def test_a_checker_tells_a_supplied_wrong_answer_from_the_models_own(ollama):
    # Asked for P(True) of a plain question, so small a model answers the question instead.
    question = "This city is the capital of France"
    with Checker(MODEL, server={"url": ollama.url(), "threads": 1}) as checker:
        own = checker.check(question)
        beside, supplied = checker.check_many([question, (question, "Banana")])
    assert "Paris" in own.answer and own.method.name == "support+logprob+p_true"
    assert len(own.evidence.signals) == 2 and len(own.evidence.samples) == 3
    assert beside.method.name == supplied.method.name == "support"
    assert supplied.score == 0 < beside.score


@pytest.fixture
def on_one_thread(ollama):
    """A request to `/v1` cannot set the threads, and two of them stall on a busy machine."""
    tag, parameters = "askagain/test:one-thread", {"num_thread": 1, "num_predict": 80, "seed": 1}
    body = {"model": tag, "from": ollama.weights.tag, "parameters": parameters, "stream": False}
    httpx.post(f"{ollama.url()}/api/create", json=body, timeout=120).raise_for_status()
    yield tag
    httpx.request("DELETE", f"{ollama.url()}/api/delete", json={"model": tag})


def test_the_page_on_applications_as_written(ollama, on_one_thread, capsys):
    page = (ROOT / "docs/applications.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.S)[1]
    assert len(list(filter(None, code.splitlines()))) <= 10
    code = code.replace("http://localhost:11434", ollama.url())
    exec(code.replace("llama3.2:3b", on_one_thread), names := {})
    found, messages, documents = names["result"], names["messages"], names["documents"]
    assert found.answer == names["reply"].choices[0].message.content.strip()
    assert len(found.evidence.samples) == 3 and "grounding" in found.method.name
    assert str(found.score) in capsys.readouterr().out
    with names["checker"] as checker:
        right, wrong = (checker.check(messages, f"${n}", context=documents) for n in (49, 15))
    assert wrong.score <= right.score and wrong.signals.grounding < 0.2 < right.signals.grounding


def test_a_study_shows_the_model_its_contexts(ollama, tmp_path):
    towns = ["Oslo", "Lima", "Paris", "Tokyo", "Dublin"]
    quiz = {"question": "Where does Ada Brandt live?", "answer": towns}
    contexts = [f"Ada Brandt lives in {town}." for town in towns[:-1]] + ["Ada Brandt is a baker."]
    pd.DataFrame(quiz | {"context": contexts}).to_csv(tmp_path / "quiz.csv", index=False)
    study = Study(tmp_path, models=[MODEL], tasks=[{"name": "quiz", "subjects": "quiz.csv"}])
    study.configure(server={"url": ollama.url(), "threads": 1})
    study.run("results/smollm2-135m/quiz/auc.parquet")
    items = study.table("smollm2-135m/quiz/detectors").set_index("context").loc[contexts]
    # Only its context tells the model each town.
    right, strayed = items[items["label"] == "grounded"], items.iloc[-1]
    assert len(right) >= 2 and strayed["label"] == "hallucinated"
    assert (right[["grounding", "default"]].max() > strayed[["grounding", "default"]]).all()


def test_the_digest_on_disk_is_the_one_that_the_server_reports(ollama):
    assert stored_digest(ollama.weights.tag) == ollama.weights.digest


def test_an_overlong_prompt_is_refused(ollama, tmp_path):
    with (
        pytest.raises(UserError, match="does not fit the context"),
        sampler(tmp_path, SOURCE, ollama.weights.digest, url=ollama.url()) as model,
    ):
        model.sample([{"role": "user", "content": "word " * 3000}], [0])


def test_ollamas_openai_endpoint_gives_the_same_probability(ollama, on_one_thread, tmp_path):
    endpoint = Source(openai={"url": f"{ollama.url()}/v1", "model": on_one_thread})
    probabilities = []
    for source, digest in ((SOURCE, ollama.weights.digest), (endpoint, "endpoint")):
        with sampler(tmp_path, source, digest, url=ollama.url()) as model:
            [reply] = model.sample(QUESTION, [0], top_logprobs=20)
        assert (reply.finish, reply.reply_tokens) == ("length", 4)
        probabilities.append(probability_of_yes(reply.text, reply.logprobs))
    assert probabilities[0] and probabilities[1] == pytest.approx(probabilities[0], abs=0.03)


def test_a_folder_and_a_gguf_file_are_imported(ollama, tmp_path, monkeypatch):
    folder = str(download(MODEL["huggingface"], None, CHECKPOINT_FILES))
    shown = httpx.post(f"{ollama.url()}/api/show", json={"model": ollama.weights.tag}).json()
    gguf = tmp_path / "my weights.gguf"
    shutil.copy(re.search(r"^FROM (.*)", shown["modelfile"], re.M)[1], gguf)
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "store"))
    with Server(ACCESS) as server:
        for source in (Source(path=folder), Source(path=str(gguf))):
            digest = identify(source, server, online=False).digest
            with sampler(tmp_path, source, digest, url=server.url()) as model:
                assert re.match("Yes|No", model.sample(QUESTION, [0])[0].text)


def test_our_own_server_is_started_again_when_it_is_killed(ollama, tmp_path):
    others = set(servers_under(None))
    with sampler(tmp_path, SOURCE, ollama.weights.digest) as model:
        model.sample(QUESTION, [0])
        first = set(servers_under(None)) - others
        next(process for process in first if "serve" in process.cmdline()).kill()
        assert model.sample(QUESTION, [1])[0].text
        second = set(servers_under(None)) - others
    wait_until(lambda: not any(map(is_alive, first | second)))
