from askagain.config.queries import ITEM_SCORES

QUERIES = [query for task in TASKS.values() for query in task.queries]


ruleorder: score_support > score_indirect


rule score_items:
    input:
        table=f"{CELL}/items.parquet",
    output:
        [f"{CELL}/scores/{name}.parquet" for name in ITEM_SCORES],
    log:
        f"{LOG}/score_items.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("score_items"),
    script:
        "../../scripts/score_items.py"


rule score_direct:
    input:
        table=f"{CELL}/items.parquet",
        replies=f"{CELL}/replies/{{query}}.parquet",
        judgements=lambda w: paths.judgements(model_of(w), task_of(w), query_of(w)),
    output:
        scores=f"{CELL}/scores/{{query}}.parquet",
        second=f"{CELL}/scores/{{query}}_prob.parquet",
    log:
        f"{LOG}/score_{{query}}.log",
    wildcard_constraints:
        query=any_of({query.name for query in QUERIES if query.form == "direct"}),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        query=query_of,
        files=lambda w: paths.code_files(query_of(w).own_comparer),
        code=code_of("score"),
    script:
        "../../scripts/score.py"


use rule score_direct as score_indirect with:
    output:
        scores=f"{CELL}/scores/{{query}}.parquet",
        second=f"{CELL}/scores/{{query}}_entropy.parquet",
    wildcard_constraints:
        query=any_of({query.name for query in QUERIES if query.form == "indirect"}),


use rule score_direct as score_support with:
    output:
        scores=f"{CELL}/scores/{{query}}.parquet",
        second=f"{CELL}/scores/{{query}}_entropy.parquet",
        agreement=f"{CELL}/scores/{{query}}_agreement.parquet",
    wildcard_constraints:
        task=any_of(name for name, task in TASKS.items() if any(q.support for q in task.queries)),
        query=any_of({query.name for query in QUERIES if query.support}),
