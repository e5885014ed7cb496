rule judge_answers:
    """Have the `grader` model settle the answers that are in doubt."""
    input:
        weights=weights_of(grader_of),
        table=f"{CELL}/items.parquet",
        subjects=lambda w: paths.subjects(task_of(w)),
    output:
        judgements=f"{CELL}/judged_answers.parquet",
        usage=f"{CELL}/usage/grader.json",
    log:
        f"{LOG}/grader.log",
    priority: priority_of(grader_of)
    conda:
        ENVIRONMENT
    resources:
        **cluster_request(grader_of, "table"),
        loaded_models=1,
    params:
        model=grader_of,
        own=lambda w: STUDY.grades_itself(model_of(w), task_of(w)),
        labeller=lambda w: task_of(w).labelling.labeller,
        code=code_of("judge_answers"),
    script:
        "../../scripts/judge_answers.py"


rule label:
    input:
        table=f"{CELL}/items.parquet",
        subjects=lambda w: (paths.subjects(task_of(w)) if task_of(w).labelling.has_key else []),
        judgements=lambda w: paths.judged_answers(STUDY, model_of(w), task_of(w)),
        files=lambda w: paths.as_inputs(paths.label_files(task_of(w))),
    output:
        labels=f"{CELL}/labels.parquet",
        to_check=f"{CELL}/labels_to_check.csv",
    log:
        f"{LOG}/label.log",
    # As soon as there are items, so that titles are looked up while the model is being asked.
    priority: FIRST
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
