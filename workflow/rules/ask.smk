SHARDS = SETTINGS.shards
GENERATED = any_of(name for name, task in TASKS.items() if task.generate)


rule generate:
    input:
        weights=weights_of(model_of),
        subjects=RESULTS.task("{task}", "subjects.parquet"),
    output:
        table=f"{CELL}/items.parquet",
        generation=f"{CELL}/generation.parquet",
        usage=f"{CELL}/usage/generate.json",
    log:
        f"{LOG}/generate.log",
    wildcard_constraints:
        model=any_of(m.folder for m in STUDY.grid if not m.items_from and not m.recording),
        task=GENERATED,
    # Before its model's queries, so that its items are labelled meanwhile.
    priority: lambda w: priority_of(model_of)(w) + 0.5
    conda:
        ENVIRONMENT
    resources:
        **cluster_request(model_of, "subjects", lambda w: task_of(w).generate.count),
        loaded_models=1,
    params:
        model=model_of,
        settings=lambda w: task_of(w).generate,
        graded=lambda w: task_of(w).labelling.labeller == "answer_key",
        code=code_of("generate"),
    script:
        "../../scripts/generate.py"


rule borrow_items:
    input:
        table=lambda w: RESULTS.cell(STUDY.owner(model_of(w)).folder, w.task, "items.parquet"),
        generation=lambda w: paths.generation(STUDY.owner(model_of(w)), task_of(w))[0],
    output:
        table=f"{CELL}/items.parquet",
        generation=f"{CELL}/generation.parquet",
    log:
        f"{LOG}/borrow_items.log",
    wildcard_constraints:
        model=any_of(model.folder for model in STUDY.grid if model.items_from),
        task=GENERATED,
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../../scripts/borrow_items.py"


rule supply_items:
    input:
        file=lambda w: paths.as_inputs(task_of(w).supplied.files),
    output:
        table=f"{CELL}/items.parquet",
    log:
        f"{LOG}/supply_items.log",
    wildcard_constraints:
        task=any_of(name for name, task in TASKS.items() if task.supplied),
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: task_of(w).supplied,
        files=lambda w: task_of(w).supplied.files,
        code=code_of("supply_items"),
    script:
        "../../scripts/supply_items.py"


rule wrong_answers:
    input:
        weights=weights_of(wrong_answers_by),
        subjects=RESULTS.task("{task}", "subjects.parquet"),
    output:
        subjects=RESULTS.task("{task}", "wrong.parquet"),
        usage=RESULTS.task("{task}", "usage.json"),
    log:
        RESULTS.log("tasks/{task}/wrong_answers"),
    priority: priority_of(wrong_answers_by)
    conda:
        ENVIRONMENT
    resources:
        **cluster_request(wrong_answers_by, "subjects"),
        loaded_models=1,
    params:
        model=wrong_answers_by,
        settings=lambda w: task_of(w).wrong_answers,
        code=code_of("wrong_answers"),
    script:
        "../../scripts/wrong_answers.py"


rule ask_shard:
    """Fill the journal with one share of a query's replies."""
    input:
        weights=weights_of(model_of),
        table=f"{CELL}/items.parquet",
        key=lambda w: paths.answer_keys(task_of(w), query_of(w)),
    output:
        usage=f"{CELL}/shards/{{query}}.{{shard}}-of-{SHARDS}.json",
    log:
        f"{LOG}/{{query}}.{{shard}}.log",
    wildcard_constraints:
        shard=r"\d+",
    priority: priority_of(model_of)
    conda:
        ENVIRONMENT
    resources:
        **cluster_request(model_of, "table", lambda w: query_of(w).samples, SHARDS),
        loaded_models=1,
    params:
        model=model_of,
        query=query_of,
        code=code_of("ask"),
        shards=SHARDS,
    script:
        "../../scripts/ask.py"


rule ask:
    """Ask for what the journal lacks. After shards that is nothing, so it needs no GPU."""
    input:
        weights=weights_of(model_of),
        table=f"{CELL}/items.parquet",
        key=lambda w: paths.answer_keys(task_of(w), query_of(w)),
        shards=[
            f"{CELL}/shards/{{query}}.{shard}-of-{SHARDS}.json"
            for shard in range(1, SHARDS + 1)
            if SHARDS > 1
        ],
    output:
        replies=f"{CELL}/replies/{{query}}.parquet",
        usage=f"{CELL}/usage/{{query}}.json",
    log:
        f"{LOG}/{{query}}.log",
    priority: priority_of(model_of)
    localrule: SHARDS > 1
    conda:
        ENVIRONMENT
    resources:
        **(cluster_request(model_of, "table", lambda w: query_of(w).samples) if SHARDS == 1 else {}),
        loaded_models=1,
    params:
        model=model_of,
        query=query_of,
        code=code_of("ask"),
    script:
        "../../scripts/ask.py"


rule judge_replies:
    input:
        weights=weights_of(judge_of),
        table=f"{CELL}/items.parquet",
        replies=f"{CELL}/replies/{{query}}.parquet",
    output:
        judgements=f"{CELL}/judgements/{{query}}.parquet",
        usage=f"{CELL}/usage/judge_{{query}}.json",
    log:
        f"{LOG}/judge_{{query}}.log",
    priority: priority_of(judge_of)
    conda:
        ENVIRONMENT
    resources:
        **cluster_request(judge_of, "replies"),
        loaded_models=1,
    params:
        model=judge_of,
        query=query_of,
        code=code_of("judge"),
    script:
        "../../scripts/judge.py"
