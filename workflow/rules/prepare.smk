rule prepare:
    """Fetch all models and data, for clusters whose compute nodes have no internet."""
    input:
        weights=[record_of(model) for model in models_in_use()],
        subjects=[f"results/tasks/{t.name}/subjects.parquet" for t in TASKS.values() if t.subjects],
        indexes=expand("results/cache/indexes/{key}.index", key=LOCAL_CATALOGUES),
    log:
        "results/logs/prepare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        models=[model.folder for model in models_in_use()],
    script:
        "../../scripts/prepare.py"


rule plan:
    """Print the calls, tokens and hours that the config still needs."""
    input:
        weights=rules.prepare.input.weights,
        subjects=rules.prepare.input.subjects,
    log:
        "results/logs/plan.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        loaded_models=1,
    script:
        "../../scripts/plan.py"


rule download:
    output:
        file="results/downloads/{name}",
    log:
        "results/logs/downloads/{name}.log",
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/download.py"


rule model:
    output:
        record="results/models/{entry}.json",
    log:
        "results/logs/models/{entry}.log",
    wildcard_constraints:
        entry=any_of(MODELS),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        loaded_models=1,
    params:
        weights=lambda wildcards: weights_now(wildcards.entry),
    script:
        "../../scripts/model.py"


rule subjects:
    input:
        file=lambda wildcards: files_among(TASKS[wildcards.task].subjects["source"]),
    output:
        subjects="results/tasks/{task}/subjects.parquet",
    log:
        "results/logs/tasks/{task}/subjects.log",
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: TASKS[wildcards.task].subjects,
        code=source_hash("inputs"),
    script:
        "../../scripts/subjects.py"


rule index_catalogue:
    input:
        catalogue=lambda wildcards: LOCAL_CATALOGUES[wildcards.key]["file"],
    output:
        built="results/cache/indexes/{key}.index",
    log:
        "results/logs/indexes/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        column=lambda wildcards: LOCAL_CATALOGUES[wildcards.key]["column"],
        code=source_hash("labelling/catalogues", "comparing/same_title.py", "inputs"),
    script:
        "../../scripts/index_catalogue.py"
