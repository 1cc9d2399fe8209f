# Needs only Python 3.11 or later. Everything else is installed into .venv on first use.

HOST ?= 127.0.0.1
PORT ?= 8000
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)

BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
BENCHMARKS ?= $(patsubst benchmarks/%/__main__.py,%,$(wildcard benchmarks/*/__main__.py))
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 \
	--custom-compile-command 'make requirements'

.PHONY: run install test faults lint bench requirements

run: install  ## Start everything. PORT=8080 chooses the port.
	@exec $(BIN)/depthaware up --host $(HOST) --port $(PORT)

install: .venv/base.installed

test: .venv/dev.installed  ## ARGS="tests/vault -x" goes to pytest.
	$(BIN)/python -m pytest $(or $(ARGS),--numprocesses auto --maxprocesses 4 --dist loadfile \
		--no-loadscope-reorder)

faults: .venv/dev.installed .venv/s3.installed  ## Kills and outages under load. Needs Linux.
	$(BIN)/python -m pytest $(or $(ARGS),tests/resilience --numprocesses 2 --dist loadfile)

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/depthaware makemigrations --check --dry-run
	$(BIN)/mypy

bench: .venv/dev.installed  ## DATA=folder is required; BENCHMARKS="a b" chooses some.
	$(if $(DATA),,$(error Name the evaluation data: make bench DATA=FOLDER))
	@for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name --data "$(DATA)" || exit; done

requirements: .venv/dev.installed  ## Pin requirements/*.in again. ARGS=--upgrade moves the pins.
	for name in base s3 ocr dev; do \
		$(COMPILE) $(ARGS) $$([ $$name = base ] || echo -c requirements/base.txt) \
			requirements/$$name.in -o requirements/$$name.txt || exit; done

$(BIN)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or later was not found. Name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/base.installed: requirements/base.txt pyproject.toml | $(BIN)/pip
	@echo "Installing depthaware into .venv. This takes a minute or two, once."
	$(PIP) install --no-deps -r requirements/base.txt
	$(PIP) install --quiet --no-deps --editable .
	@touch $@

.venv/dev.installed .venv/ocr.installed .venv/s3.installed: .venv/%.installed: requirements/%.txt .venv/base.installed
	$(PIP) install --no-deps -r $<
	@touch $@
