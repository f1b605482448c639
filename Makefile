PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test derived setup

run: setup
	"$(BIN)/dvc" repro

test: setup
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --dist loadfile

# After changing a param or the graph's outputs.
derived: setup
	"$(BIN)/python" -m viewshift.graph.derived

setup: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --requirement requirements.txt --editable .
	touch $@
