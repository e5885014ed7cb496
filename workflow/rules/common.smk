# The resolved config, and the functions that rules compute their inputs and params with.

import os
import re
from functools import cache
from importlib.metadata import version

from askagain.config.study import load_study
from askagain.identity import fingerprint, second_score
from askagain.running.cluster import allowed_threads, ignore_running_ollama, node_access
from askagain.running.job import RUN_PID
from askagain.running.reruns import retry_token, source_hash, weights_token
from askagain.running.resources import job_resources
from askagain.running.start import check_files, plain_errors
from askagain.serving.sources import ollama_tag

with plain_errors():
    STUDY = load_study(config, " and ".join(sorted({Path(f).name for f in workflow.configfiles})))
    if workflow.is_main_process:
        check_files(STUDY, workflow.output_settings.dryrun)

SETTINGS, MODELS, TASKS = STUDY.settings, STUDY.models, STUDY.tasks
GRID = [model.folder for model in STUDY.grid]
CELL = "results/{model}/{task}"
LOG = "results/logs/{model}/{task}"
EVALUATION = ("auc", "rate", "curves", "differences", "detectors", "queries", "facts")
CELL_FIGURES = ("roc_queries", "roc_ensembles", "fdr")
ENVIRONMENT = "../../envs/jobs.yaml"

# On a cluster's node this file is read again, so a job there ends with the Snakemake beside it.
os.environ[RUN_PID] = str(os.getpid())

# Where replies and files come from changes no result, so scripts get this instead of a param.
config["access"] = SETTINGS["server"] | {
    "online": SETTINGS["online"],
    "mirror": SETTINGS["mirror"],
    "tags": [ollama_tag(m.source) for m in MODELS.values() if "openai" not in m.source],
    "threads": allowed_threads(SETTINGS["server"]),
}
if workflow.remote_exec:
    config["access"] = node_access(config["access"])

for resource, limit in (("loaded_models", SETTINGS["server"]["loaded_models"]), ("lookups", 1)):
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, limit)

# One model's jobs all come before the next one's, so that no server swaps between them.
TURNS = sorted(
    MODELS.values(), key=lambda m: (m is STUDY.judge, m is not STUDY.writer, bool(m.items_from))
)
FIRST = len(TURNS) + 1


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def each_cell(file):
    return [f"results/{model}/{task}/{file}" for model in GRID for task in TASKS]


wildcard_constraints:
    model=any_of(GRID),
    task=any_of(TASKS),
    query=any_of({name for task in TASKS.values() for name in task.queries}),


def query_of(wildcards):
    return TASKS[wildcards.task].queries[wildcards.query]


def record_of(model):
    return f"results/models/{model.folder}.json"


def files_among(*sources):
    return [source for source in sources if isinstance(source, str)]


def examined(wildcards):
    return MODELS[wildcards.model]


def judge(wildcards):
    return STUDY.judge or examined(wildcards)


def writer(wildcards):
    return STUDY.writer


def record(who):
    return lambda wildcards: record_of(who(wildcards))


def turn(who):
    return lambda wildcards: len(TURNS) - TURNS.index(who(wildcards))


def entry(who):
    """What decides a model's replies, and the code that asks for them."""
    return lambda wildcards: {
        "name": who(wildcards).name,
        "source": who(wildcards).source,
        "sampling": who(wildcards).sampling,
        "code": source_hash("asking", "reading", "comparing"),
    }


def cluster_request(who, shards=1):
    def need(name):
        def of_job(wildcards, input, attempt):
            model = who(wildcards)
            calls = expected_calls(wildcards, input) // shards
            record = Path(record_of(model))
            return job_resources(model, SETTINGS["server"], record, calls, attempt)[name]

        return of_job

    names = {"gpu": "gpus", "cpus_per_task": "cpus", "mem_mb": "mem_mb", "runtime": "minutes"}
    return {resource: need(name) for resource, name in names.items()}


def expected_calls(wildcards, input):
    """From the rows of the job's table, which exists by the time that the job is submitted."""
    table = input.get("table") or input.get("replies") or input.subjects
    if not (workflow.non_local_exec and Path(table).exists()):
        return 0
    if input.get("table"):
        return rows_in(table) * query_of(wildcards)["ask"]["samples"]
    generate = TASKS[wildcards.task].generate
    return rows_in(table) * (generate["count"] if generate and input.get("subjects") else 1)


def rows_in(path):
    from pyarrow.parquet import read_metadata

    return read_metadata(path).num_rows


@cache
def weights_now(folder):
    model = MODELS[folder]
    known = {"source": model.source, "token": ""}
    if "path" in model.source:
        known["tag"] = ollama_tag(model.source)
    if workflow.is_main_process:
        if workflow.non_local_exec:
            ignore_running_ollama()
        url = SETTINGS["server"]["url"]
        known["token"] = weights_token(model.source, Path(record_of(model)), url)
    return known


def answer_keys(wildcards):
    """Only a probe is handed the file with the answer key."""
    query = query_of(wildcards)
    if not query["role"]["probe"]:
        return []
    written = TASKS[wildcards.task].wrong_answers and "{wrong}" in str(query["ask"]["prompt"])
    return f"results/tasks/{wildcards.task}/{'wrong' if written else 'subjects'}.parquet"


def index_key(catalogue):
    return fingerprint(catalogue["file"], catalogue["column"])[:16]


LOCAL_CATALOGUES = {
    index_key(catalogue): catalogue
    for task in TASKS.values()
    for catalogue in task.labelling["catalogues"]
    if "file" in catalogue
}


def catalogues_of(task):
    return [
        c | {"index": f"results/cache/indexes/{index_key(c)}.index"} if "file" in c else c
        for c in TASKS[task].labelling["catalogues"]
    ]


def label_files(wildcards):
    labelling = TASKS[wildcards.task].labelling
    files = [catalogue.get("index") for catalogue in catalogues_of(wildcards.task)]
    files += [labelling["airport_table"], labelling["corrections"]]
    if labelling["supplied"]:
        files.append(labelling["supplied"]["source"])
    if labelling["truth"]:
        from askagain.labelling.truth_table import locate

        files.append(str(locate(labelling["truth"]["file"])))
    return files_among(*files)


def label_settings(wildcards):
    labelling = TASKS[wildcards.task].labelling
    asks_a_service = any("service" in catalogue for catalogue in labelling["catalogues"])
    note = f"results/{wildcards.model}/{wildcards.task}/.labels_due.json"
    return labelling | {
        "catalogues": catalogues_of(wildcards.task),
        "online": SETTINGS["online"] and asks_a_service,
        "seed": SETTINGS["analysis_seed"],
        "note": note,
        "token": retry_token(Path(note)),
        "code": [source_hash("labelling", "reading", "comparing", "inputs"), version("airportsdata")],
    }


def score_files(model, task):
    return [
        f"results/{model}/{task}/scores/{name}.parquet"
        for role in TASKS[task].roles
        for name in (role["name"], second_score(role))
    ]


def own_scores(wildcards):
    return score_files(wildcards.model, wildcards.task)


def peer_scores(wildcards):
    peers = STUDY.peers(examined(wildcards))
    return [file for peer in peers for file in score_files(peer.folder, wildcards.task)]


def cell_settings(wildcards):
    return {
        "model": examined(wildcards).name,
        "task": wildcards.task,
        "queries": TASKS[wildcards.task].roles,
        "seed": SETTINGS["analysis_seed"],
    }


def is_judged(task):
    return any(query["judge"] for query in task.queries.values())


def filter_protocol(wildcards):
    """All that a saved filter needs to make and score new items as these were."""
    model, task = examined(wildcards), TASKS[wildcards.task]
    models = {"model": model} | ({"judge": judge(wildcards)} if is_judged(task) else {})
    return {
        **{key: {"source": m.source, "sampling": m.sampling} for key, m in models.items()},
        # A filter fitted on someone else's items says nothing about this model's own.
        "generate": None if model.items_from else task.generate,
        "queries": {name: q for name, q in task.queries.items() if not q["role"]["probe"]},
    }


def usage_files():
    files = [f"results/tasks/{t.name}/usage.json" for t in TASKS.values() if t.wrong_answers]
    for model in STUDY.grid:
        for task in TASKS.values():
            steps = ["generate"] if task.generate and not model.items_from else []
            steps += task.queries
            steps += [f"judge_{name}" for name, query in task.queries.items() if query["judge"]]
            files += [f"results/{model.folder}/{task.name}/usage/{step}.json" for step in steps]
    return files


def models_in_use():
    tasks = TASKS.values()
    judges = any(map(is_judged, tasks))
    helpers = [judges and STUDY.judge, any(task.wrong_answers for task in tasks) and STUDY.writer]
    return [model for model in MODELS.values() if model in STUDY.grid or model in helpers]


def described_study():
    shown = ("preset", "analysis_seed", "limit", "fdr", "confidence")
    return {
        "settings": {key: SETTINGS.get(key) for key in shown},
        "models": {
            m.name: {"source": m.source, "sampling": m.sampling, "items_from": m.items_from}
            for m in models_in_use()
        },
        "tasks": {name: task.described() for name, task in TASKS.items()},
    }


def pending_work():
    """What this run's jobs will need, for the check before it starts."""
    work = {"models": set(), "asked": set(), "downloads": set()}
    for job in workflow.dag.needrun_jobs():
        if job.rule.name == "model":
            work["models"].add(job.wildcards.entry)
        elif job.rule.name == "download":
            work["downloads"].add(job.wildcards.name)
        elif weights := job.input.get("weights"):
            work["asked"].update(Path(file).stem for file in files_among(weights) or weights)
    return work
