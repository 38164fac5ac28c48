PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
INSTALL ?= $(PIP) install
export NO_MKDOCS_2_WARNING := true
export DISABLE_MKDOCS_2_WARNING := true

.PHONY: site serve test lint bench wheels oldest lock

site: .venv/.docs
	$(BIN)/mkdocs build
	@echo "Open file://$(CURDIR)/site/context/index.html in a browser."

serve: .venv/.docs
	$(BIN)/mkdocs serve

test: .venv/.test
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

# Asks the package index whether every supported system can install without a compiler.
wheels: .venv/.test
	$(BIN)/python scripts/wheels.py $(ARGS)

# The tests, with each dependency at the lowest version that pyproject.toml allows.
oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	$(PYTHON) scripts/oldest.py > .venv-oldest/requirements.txt
	.venv-oldest/bin/pip install --quiet -r .venv-oldest/requirements.txt -e .
	.venv-oldest/bin/pytest -n auto $(ARGS)

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv
	$(PIP) install -e ".[docs,test,bench]"
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

.venv/.%: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) -c constraints.txt -e ".[docs,$*]"
	touch $@
