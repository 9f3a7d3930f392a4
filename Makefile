PYTHON ?= python3
BIN := .venv/bin

.PHONY: test test-hosts bytecode check demo docs messages pictures bench

test: bytecode
	$(BIN)/pytest --numprocesses auto --quiet

# Real agents, in a network namespace that has only loopback. ONLY picks tests, as `pytest -k` does.
test-hosts: bytecode
	bash .ci/install-hosts
	PATH="$$PATH:/usr/sbin" unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' - \
		$(BIN)/pytest tests/hosts --numprocesses 2 --dist loadgroup --quiet $(if $(ONLY),-k "$(ONLY)")

# Tests start thousands of processes. Where Python may not cache bytecode, each would compile it again.
bytecode: .venv/.ready
	$(BIN)/python -m compileall -q cyberbrain

check: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/.ready
	@$(BIN)/python scripts/demo.py

docs: .venv/.ready
	$(BIN)/python -m scripts.command_reference

messages: .venv/.ready
	$(BIN)/python -m scripts.update_catalogues

pictures: .venv/.ready
	$(BIN)/python -m scripts.screenshots

# DATA is a folder of evaluation data; docs/benchmarks.md describes it. ONLY picks parts.
bench: .venv/.ready
	$(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

.venv/.ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
