rule label:
    input:
        table=f"{CELL}/items.parquet",
        subjects=lambda w: (
            paths.subjects(task_of(w)) if task_of(w).labelling.labeller == "answer_key" else []
        ),
        files=lambda w: paths.as_inputs(paths.label_files(task_of(w))),
    output:
        labels=f"{CELL}/labels.parquet",
        to_check=f"{CELL}/labels_to_check.csv",
    log:
        f"{LOG}/label.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        # One at a time, so that the catalogues' rate limits hold.
        lookups=lambda w: int(bool(task_of(w).labelling.catalogues)),
    params:
        settings=lambda w: task_of(w).labelling,
        supplied=lambda w: task_of(w).supplied,
        files=lambda w: paths.label_files(task_of(w)),
        online=lambda w: STUDY.access.online and task_of(w).labelling.asks_a_service,
        seed=SETTINGS.analysis_seed,
        code=[code_of("label"), version("airportsdata")],
    script:
        "../../scripts/label.py"
