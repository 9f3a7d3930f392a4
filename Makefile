PYTHON ?= python3
BIN := .venv/bin

.PHONY: test check demo docs bench

test: .venv/.ready
	$(BIN)/pytest --numprocesses auto --quiet

check: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/.ready
	@$(BIN)/python scripts/demo.py

docs: .venv/.ready
	$(BIN)/python -m scripts.command_reference

# DATA is a folder of evaluation data; docs/benchmarks.md describes it. ONLY picks parts.
bench: .venv/.ready
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

.venv/.ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
