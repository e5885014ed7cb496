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
        query=r"dq\w+(?<!_prob)",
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
        query=r"iq\w+(?<!_entropy)",
