rule score_direct:
    input:
        table=f"{CELL}/items.parquet",
        replies=f"{CELL}/replies/{{query}}.parquet",
        judgements=lambda w: (
            f"results/{w.model}/{w.task}/judgements/{w.query}.parquet"
            if query_of(w)["judge"]
            else []
        ),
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
        query=lambda wildcards: query_of(wildcards)["score"],
        code=source_hash("scoring", "reading", "comparing"),
    script:
        "../../scripts/score.py"


use rule score_direct as score_indirect with:
    output:
        scores=f"{CELL}/scores/{{query}}.parquet",
        second=f"{CELL}/scores/{{query}}_entropy.parquet",
    wildcard_constraints:
        query=r"iq\w+(?<!_entropy)",
