PYTHON ?= python3
BIN := .venv/bin

# The tests start hundreds of processes, so bytecode is kept. Only what they import is compiled.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint bench

demo: .venv/base
	$(BIN)/cardsim tournament --games 200000 --seed 1 --out results/demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

QUICK := tests/rules tests/stats tests/engine/test_endings.py tests/engine/test_family.py \
	tests/engine/test_properties.py tests/runs/test_tally.py tests/runs/test_paired.py \
	tests/agents/test_baselines.py tests/coaching/test_advice.py tests/test_batch.py \
	tests/test_cards.py tests/test_declarations.py tests/test_game.py tests/test_public_api.py

quick: lint
	$(BIN)/pytest -n 2 --dist loadfile -q $(QUICK)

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
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@
