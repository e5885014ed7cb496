from pathlib import Path

from snakemake.utils import min_version

from askagain.bundle import ROOT

min_version("9.27")


configfile: "config.yaml" if Path("config.yaml").exists() else ROOT / "config.yaml"


report: "workflow/captions/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/ask.smk"
include: "workflow/rules/recorded.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/label.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/replay.smk"
include: "workflow/rules/hooks.smk"


rule all:
    default_target: True
    input:
        RESULTS.file("report.html"),
        RESULTS.file("summary.txt"),
        each_cell("verdicts.csv") if SETTINGS.fdr else [],
    localrule: True
