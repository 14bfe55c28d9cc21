# Needs Python 3.11 or later and Rust. Every target sets up what it uses, inside .venv.

PYTHON ?= python3
GAMES ?= 100000
OUT ?= games

BIN := .venv/bin
SOURCES := pyproject.toml Cargo.toml Cargo.lock $(shell find src -name '*.rs')

.PHONY: run test lint bench bench-peers

run: .venv/.built  ## Play 100,000 games into ./games.
	$(BIN)/phutball selfplay --games $(GAMES) --out $(OUT)

test: .venv/.built .venv/.group-test  ## The Rust and Python tests.
	cargo test --locked
	$(BIN)/pytest -q

lint: .venv/.built .venv/.group-test .venv/.group-lint  ## Formatting, lints and types.
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --locked --all-targets --features python -- -D warnings
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml phutball._native

bench: .venv/.built  ## The benchmarks; ONLY=selfplay picks groups.
	$(BIN)/python benches/run.py $(ONLY)

bench-peers: .venv/.group-peers bench  ## The same, beside other libraries.

.venv/.tools:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("phutball needs Python 3.11 or later: make PYTHON=python3.11")'
	@command -v cargo >/dev/null || { echo "phutball needs Rust: see https://rustup.rs" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	@touch $@

.venv/.built: .venv/.tools $(SOURCES)
	@echo "Building phutball; the first time takes a minute or two."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.group-%: .venv/.tools pyproject.toml
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
