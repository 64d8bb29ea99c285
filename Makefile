PYTHON ?= python3
CORES ?= 2
BIN := .venv/bin
INSTALLED := .venv/installed
# snakefmt looks for shfmt on PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: test-studies install demo test lint benchmark calibration

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/snakemake --cores $(CORES)
	@echo "Open results/index.html"

test: install
	$(BIN)/pytest --numprocesses $(CORES) --dist loadgroup

test-studies: install
	$(BIN)/pytest -m whole_study tests/sources tests/slurm

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint
	$(BIN)/lint-imports

benchmark: install
	$(BIN)/python -m benchmarks speed $(ONLY)

calibration: install
	$(BIN)/python -m benchmarks calibration $(ONLY)
