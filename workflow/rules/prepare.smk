CATALOGUES = paths.local_catalogues(STUDY)


rule prepare:
    """Fetch all models and data, for clusters whose compute nodes have no internet."""
    input:
        weights=paths.weights(STUDY.models_in_use),
        subjects=sorted({paths.subjects(t) for _, t in STUDY.cells if t.subjects or t.recorded_by}),
        indexes=[catalogue.index for catalogue in CATALOGUES.values()],
    log:
        RESULTS.log("prepare"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=STUDY,
    script:
        "../../scripts/prepare.py"


rule plan:
    """Print the calls, hours, searches and days that the config still needs. Fetch no model."""
    input:
        subjects=rules.prepare.input.subjects,
    log:
        RESULTS.log("plan"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        loaded_models=1,
    params:
        study=STUDY,
    script:
        "../../scripts/plan.py"


rule download:
    output:
        # Kept in place, so that an upgrade needs no network.
        file=update(RESULTS.download("{name}")),
    log:
        RESULTS.log("downloads/{name}"),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/download.py"


rule model:
    output:
        # Kept in place, so that rebuilding from the journal needs no server.
        record=update(RESULTS.weights("{entry}")),
    log:
        RESULTS.log("models/{entry}"),
    wildcard_constraints:
        entry=any_of(MODELS),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        loaded_models=1,
    params:
        entry=lambda w: MODELS[w.entry],
    script:
        "../../scripts/model.py"


rule subjects:
    input:
        file=lambda w: paths.as_inputs(task_of(w).subjects.files),
    output:
        subjects=RESULTS.task("{task}", "subjects.parquet"),
    log:
        RESULTS.log("tasks/{task}/subjects"),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: task_of(w).subjects,
        files=lambda w: task_of(w).subjects.files,
        code=code_of("subjects"),
    script:
        "../../scripts/subjects.py"


rule index_catalogue:
    input:
        catalogue=lambda w: paths.as_inputs([CATALOGUES[w.key].file]),
    output:
        built=RESULTS.index("{key}"),
    log:
        RESULTS.log("indexes/{key}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=lambda w: [CATALOGUES[w.key].file],
        column=lambda w: CATALOGUES[w.key].column,
        code=code_of("index_catalogue"),
    script:
        "../../scripts/index_catalogue.py"
