# The published recordings, scored and evaluated like a live run. No model is needed.


include: "replay_common.smk"


wildcard_constraints:
    labels=any_of(LABEL_SETS),
    recorded=any_of({recording.model: None for recording in RECORDINGS}),


rule replay:
    """Reproduce and correct the published results, from the studies' recordings."""
    input:
        RESULTS.replay("report.html"),
        RESULTS.replay("summary.txt"),
    localrule: True


# A rule's outputs cannot depend on a wildcard, and each task has its own queries.
for kind, queries in {r.task: [q.name for q in r.layout.queries] for r in RECORDINGS}.items():
    scores, replies = ([f"{part}/{query}" for query in queries] for part in ("scores", "replies"))

    rule:
        name:
            f"replay_convert_{kind}"
        input:
            recording=lambda wildcards: RESULTS.download(recording_of(wildcards).file),
        output:
            replayed("published", "items", "labels", *scores),
            replayed("corrected", "items", "generation", "labels", *replies),
        log:
            f"{REPLAY_LOG}/convert.log",
        wildcard_constraints:
            kind=kind,
        localrule: True
        conda:
            ENVIRONMENT
        params:
            code=[code_of("replay_convert"), version("airportsdata")],
        script:
            "../../scripts/replay_convert.py"

    # One job scores all of a recording's queries: a job for each would mostly start Python.
    rule:
        name:
            f"replay_score_{kind}"
        input:
            table=replayed("corrected", "items")[0],
            replies=replayed("corrected", *replies),
        output:
            scores=replayed("corrected", *scores),
        log:
            f"{REPLAY_LOG}/score.log",
        wildcard_constraints:
            kind=kind,
        localrule: True
        conda:
            ENVIRONMENT
        params:
            queries=lambda w: recording_of(w).roles,
            code=code_of("replay_score"),
        script:
            "../../scripts/replay_score.py"


use rule evaluate as replay_evaluate with:
    input:
        table=f"{REPLAYED}/items.parquet",
        labels=f"{REPLAYED}/labels.parquet",
        generation=lambda w: (
            [f"{recording_of(w).folder(w.labels)}/generation.parquet"]
            if w.labels == "corrected"
            else []
        ),
        scores=lambda w: [
            f"{recording_of(w).folder(w.labels)}/scores/{query.name}.parquet"
            for query in recording_of(w).layout.queries
        ],
        replies=lambda w: [
            f"{recording_of(w).folder(w.labels)}/replies/{query.name}.parquet"
            for query in recording_of(w).layout.queries
            if w.labels == "corrected"
        ],
    output:
        **{name: f"{REPLAYED}/{name}.parquet" for name in EVALUATION},
    log:
        f"{REPLAY_LOG}/evaluate_{{labels}}.log",
    params:
        model_name="{recorded}",
        task_name=lambda w: recording_of(w).title(w.labels),
        queries=lambda w: recording_of(w).roles,
        items_by=None,
        whole_population=lambda w: recording_of(w).layout.whole_population,
        seed=SETTINGS.analysis_seed,
        code=code_of("evaluate"),


rule replay_compare:
    input:
        results=[each_replayed(table) for table in ("auc", "rate", "detectors", "queries")],
        recordings=[RESULTS.download(r.file) for r in RECORDINGS],
        grades=[RESULTS.download(r.grades) for r in RECORDINGS if r.grades],
    output:
        auc=RESULTS.replay("auc.parquet"),
        auc_csv=RESULTS.replay("auc.csv"),
        latex=RESULTS.replay("auc.tex"),
        rates=RESULTS.replay("rates.parquet"),
        compared=RESULTS.replay("side_by_side.parquet"),
        compared_csv=RESULTS.replay("side_by_side.csv"),
        summary=RESULTS.replay("summary.txt"),
    log:
        RESULTS.log("replay/compare"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("replay_compare"),
    script:
        "../../scripts/replay_compare.py"


rule replay_report:
    input:
        cells=[each_replayed(table) for table in EVALUATION],
        auc=RESULTS.replay("auc.parquet"),
        compared=RESULTS.replay("side_by_side.parquet"),
        tables=[RESULTS.replay(name) for name in ("auc.csv", "auc.tex", "side_by_side.csv")],
    output:
        page=RESULTS.replay("report.html"),
        figures=directory(RESULTS.replay("figures")),
    log:
        RESULTS.log("replay/report"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("replay_report"),
    script:
        "../../scripts/replay_report.py"
