PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint netlists ngspice

demo: ngspice
	$(BIN)/hopnet run letters

test: .venv/has-dev ngspice
	$(BIN)/pytest -n auto

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

netlists: .venv/has-hopnet
	for design in circuits/*.toml; do \
	  $(BIN)/hopnet netlist $$design --force -o netlists/$$(basename $$design .toml).cir || exit 1; \
	done

ngspice: .venv/has-hopnet
	@sh .ci/get-ngspice

.venv/has-hopnet: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hopnet needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-dev: .venv/has-hopnet
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
