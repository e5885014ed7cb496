PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
CORE := config asking scoring labelling/labellers.py pipeline.py notes.py workspace.py
export MODEL

.PHONY: run test test-slurm lint schemas setup

## Set up, then run a small grid of all three tasks. MODEL=llama3.2:3b names another model.
run: setup
	@"$(BIN)/askagain" quickstart $(if $(MODEL),--model "$$MODEL")

test: .venv/.test
	"$(BIN)/pytest" -n auto --maxprocesses 12 --dist loadfile --no-loadscope-reorder -m "not slurm" --durations=25

## Slow, and needs root and Debian's Slurm packages: see docs/clusters.md.
test-slurm: .venv/.test
	tests/slurm/cluster.sh "$(BIN)/pytest" -m slurm

lint: .venv/.test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/mypy" --strict --follow-imports=silent $(addprefix src/askagain/,$(CORE))
	"$(BIN)/lint-imports" --no-cache
	"$(BIN)/snakefmt" --check Snakefile workflow
	"$(BIN)/snakemake" --lint

## After a change to the types of the config.
schemas: setup
	"$(BIN)/python" -m askagain.config.schemas

setup: .venv/.run

.venv/.run: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "askagain needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	@echo "Setting up .venv (about a minute)"
	@$(PYTHON) -m venv .venv
	@"$(BIN)/python" -m pip install --quiet --no-deps -r envs/requirements.txt -e .
	@"$(BIN)/python" -m compileall -q src
	@touch $@

.venv/.test: .venv/.run envs/requirements-dev.txt
	@"$(BIN)/python" -m pip install --quiet --no-deps -r envs/requirements-dev.txt
	@touch $@
