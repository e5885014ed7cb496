rule evaluate:
    input:
        table=f"{CELL}/items.parquet",
        labels=f"{CELL}/labels.parquet",
        generation=lambda w: (
            f"results/{w.model}/{w.task}/generation.parquet" if TASKS[w.task].generate else []
        ),
        scores=own_scores,
        peers=peer_scores,
    output:
        **{name: f"{CELL}/{name}.parquet" for name in EVALUATION},
    log:
        f"{LOG}/evaluate.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        cell=lambda w: cell_settings(w)
        | {"items_by": "the user" if TASKS[w.task].supplied else examined(w).items_from},
        code=source_hash("evaluation", "reading", "comparing"),
    script:
        "../../scripts/evaluate.py"


rule compare:
    input:
        auc=each_cell("auc.parquet"),
        rate=each_cell("rate.parquet"),
        detectors=each_cell("detectors.parquet"),
    output:
        auc="results/auc.parquet",
        auc_csv=report("results/auc.csv", caption="../captions/auc.rst", category="Grid"),
        markdown="results/auc.md",
        latex="results/auc.tex",
        rates="results/rates.parquet",
        rates_csv=report("results/rates.csv", caption="../captions/rates.rst", category="Grid"),
        differences="results/model_differences.parquet",
    log:
        "results/logs/compare.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=SETTINGS["analysis_seed"],
        code=source_hash("evaluation", "reporting"),
    script:
        "../../scripts/compare.py"


if SETTINGS["fdr"]:

    rule filter_items:
        input:
            record=record(examined),
            judge=lambda w: record_of(judge(w)) if is_judged(TASKS[w.task]) else [],
            table=f"{CELL}/items.parquet",
            labels=f"{CELL}/labels.parquet",
            scores=own_scores,
        output:
            verdicts=f"{CELL}/verdicts.csv",
            trials=f"{CELL}/filter_trials.parquet",
            saved=f"{CELL}/filter.json",
        log:
            f"{LOG}/filter.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            cell=cell_settings,
            target={"fdr": SETTINGS["fdr"], "confidence": SETTINGS["confidence"]},
            protocol=filter_protocol,
            code=source_hash("filtering", "evaluation"),
        script:
            "../../scripts/filter_items.py"
