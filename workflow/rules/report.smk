rule draw_cell:
    input:
        [f"{CELL}/{name}.parquet" for name in ("auc", "rate", "curves", "protocols")],
    output:
        **{
            name: report(
                f"results/figures/{{model}}/{{task}}/{name}.png",
                caption=f"../captions/{name}.rst",
                category="{task}",
                labels={"model": "{model}", "figure": name},
            )
            for name in CELL_FIGURES
        },
        pdf=[f"results/figures/{{model}}/{{task}}/{name}.pdf" for name in CELL_FIGURES],
    log:
        f"{LOG}/draw.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("draw_cell"),
    script:
        "../../scripts/draw_cell.py"


rule draw_overview:
    input:
        auc="results/auc.parquet",
        rates="results/rates.parquet",
    output:
        overview=report(
            "results/figures/overview.png", caption="../captions/overview.rst", category="Grid"
        ),
        cost=report("results/figures/cost.png", caption="../captions/cost.rst", category="Grid"),
        pdf=["results/figures/overview.pdf", "results/figures/cost.pdf"],
    log:
        "results/logs/draw.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("draw_overview"),
    script:
        "../../scripts/draw_overview.py"


rule provenance:
    input:
        records=paths.weights(STUDY.models_in_use),
        usage=paths.usages(STUDY),
    output:
        provenance="results/provenance.json",
    log:
        "results/logs/provenance.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=lambda _: described(STUDY),
        code=code_of("provenance"),
    script:
        "../../scripts/provenance.py"


rule report_page:
    input:
        cells=each_cell("auc.parquet"),
        shown=[each_cell(f"{name}.parquet") for name in EVALUATION],
        trials=each_cell("filter_trials.parquet") if SETTINGS.fdr else [],
        figures=expand(
            "results/figures/{model}/{task}/{name}.png", model=GRID, task=TASKS, name=CELL_FIGURES
        ),
        overview=["results/figures/overview.png", "results/figures/cost.png"],
        tables=[RESULTS.file(name) for name in ("auc.csv", "auc.tex", "rates.csv")],
        differences="results/model_differences.parquet",
        provenance="results/provenance.json",
    output:
        page=report("results/report.html", caption="../captions/page.rst", category="Grid"),
        summary="results/summary.txt",
    log:
        "results/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        fdr=SETTINGS.fdr,
        code=code_of("report_page"),
    script:
        "../../scripts/report_page.py"
