rule evaluate:
    input:
        table=f"{CELL}/items.parquet",
        labels=f"{CELL}/labels.parquet",
        generation=lambda w: paths.generation(model_of(w), task_of(w)),
        scores=lambda w: paths.scores([model_of(w)], task_of(w)),
        usage=lambda w: paths.own_usages(model_of(w), task_of(w)),
        peers=lambda w: paths.scores(STUDY.peers(model_of(w)), task_of(w)),
        replies=lambda w: paths.replies(model_of(w), task_of(w)),
        judgements=lambda w: paths.judgements(model_of(w), task_of(w), *task_of(w).queries),
    output:
        **{name: f"{CELL}/{name}.parquet" for name in EVALUATION},
    log:
        f"{LOG}/evaluate.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        model_name=lambda w: model_of(w).name,
        task_name="{task}",
        queries=lambda w: task_of(w).queries,
        items_by=lambda w: task_of(w).items_by(model_of(w)),
        whole_population=lambda w: task_of(w).whole_population,
        seed=SETTINGS.analysis_seed,
        code=code_of("evaluate"),
    script:
        "../../scripts/evaluate.py"


rule compare:
    input:
        auc=each_cell("auc.parquet"),
        rate=each_cell("rate.parquet"),
        detectors=each_cell("detectors.parquet"),
    output:
        auc=RESULTS.file("auc.parquet"),
        auc_csv=report(RESULTS.file("auc.csv"), caption="../captions/auc.rst", category="Grid"),
        markdown=RESULTS.file("auc.md"),
        latex=RESULTS.file("auc.tex"),
        rates=RESULTS.file("rates.parquet"),
        rates_csv=report(
            RESULTS.file("rates.csv"), caption="../captions/rates.rst", category="Grid"
        ),
        differences=RESULTS.file("model_differences.parquet"),
    log:
        RESULTS.log("compare"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        seed=SETTINGS.analysis_seed,
        code=code_of("compare"),
    script:
        "../../scripts/compare.py"


if SETTINGS.fdr:
    from askagain.filtering.basis import scoring_now

    rule filter_items:
        input:
            usage=lambda w: paths.own_usages(model_of(w), task_of(w)),
            records=lambda w: paths.weights(protocol_of(w).models),
            table=f"{CELL}/items.parquet",
            labels=f"{CELL}/labels.parquet",
            scores=lambda w: paths.scores([model_of(w)], task_of(w)),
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
            protocol=lambda w: protocol_of(w).without_probes(),
            scoring=lambda w: scoring_now(protocol_of(w).without_probes()),
            prices=lambda w: {m.name: m.price for m in protocol_of(w).models},
            labeller=lambda w: task_of(w).labelling.labeller,
            fdr=SETTINGS.fdr,
            confidence=SETTINGS.confidence,
            seed=SETTINGS.analysis_seed,
            code=code_of("filter_items"),
        script:
            "../../scripts/filter_items.py"
