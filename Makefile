PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/base
	$(BIN)/cardsim tournament --games 200000 --seed 1 --out results/demo

# The tests start hundreds of processes, which need not each compile the package's source.
test: lint
	$(BIN)/python -m compileall -q cardsim
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# YARDSTICK=PROGRAM and BASE=COMMIT give something to compare with; see docs/inside/performance.md.
bench: .venv/dev
	$(BIN)/python -m benchmarks $(if $(YARDSTICK),--yardstick "$(YARDSTICK)") \
		$(if $(BASE),--base "$(BASE)") $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
