# A model entry that is a log. Its tables are scored and evaluated like a live run's.

RECORDED = [(model, task) for model, task in STUDY.cells if model.recording]

if RECORDED:
    # A study with recordings has one task, of which they answer one query.
    SAMPLED = RECORDED[0][1].queries[0].name

    ruleorder: read_recording > ask

    rule read_recording:
        input:
            log=lambda w: paths.as_inputs([model_of(w).recording]),
        output:
            table=f"{CELL}/items.parquet",
            generation=f"{CELL}/generation.parquet",
            key=f"{CELL}/key.parquet",
            replies=f"{CELL}/replies/{SAMPLED}.parquet",
        log:
            f"{LOG}/read_recording.log",
        wildcard_constraints:
            model=any_of(model.folder for model, _ in RECORDED),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            files=lambda w: [model_of(w).recording],
            query=SAMPLED,
            limit=lambda w: task_of(w).limit,
            columns=lambda w: task_of(w).log_columns,
            code=code_of("read_recording"),
        script:
            "../../scripts/read_recording.py"
