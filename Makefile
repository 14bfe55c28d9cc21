# Needs Python 3.11 or later and Rust. Every target installs what it uses into $(VENV), which is
# made if it does not exist.

PYTHON ?= python3
VENV ?= .venv
GAMES ?= 100000
OUT ?= games

PY := $(VENV)/bin/python
BUILT := $(VENV)/.phutball-built
GROUP := $(VENV)/.phutball-group
SOURCES := pyproject.toml Cargo.toml Cargo.lock $(shell find src -name '*.rs')

.PHONY: run test lint docs test-torch test-browser bench bench-peers release

run: $(BUILT)
	$(PY) -m phutball selfplay --games $(GAMES) --out $(OUT)

test: $(BUILT) $(GROUP)-test
	cargo test --locked
	$(PY) -m pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: $(BUILT) $(GROUP)-test $(GROUP)-lint
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(PY)) cargo clippy --locked --all-targets --features python -- -D warnings
	$(PY) -m ruff format --check .
	$(PY) -m ruff check .
	$(PY) -m mypy
	$(PY) -m mypy.stubtest --mypy-config-file pyproject.toml phutball._native

docs: $(BUILT) $(GROUP)-docs
	$(PY) -m sphinx --quiet --fail-on-warning --fresh-env --conf-dir docs . site
	@echo "Open site/docs/index.html"

test-torch: $(BUILT) $(GROUP)-torch
	$(PY) -m pytest -q tests/torch_extra

test-browser: $(BUILT) $(GROUP)-test $(GROUP)-browser
	@test -n "$$CHROMIUM" || command -v chromium >/dev/null || { \
		sudo=$$(test "$$(id -u)" = 0 || echo sudo); $$sudo apt-get update && $$sudo apt-get install -y chromium; }
	$(PY) -m pytest -q tests/browser

bench: $(BUILT) $(GROUP)-test
	$(PY) benches/run.py $(ONLY)

bench-peers: $(GROUP)-peers bench

release: $(GROUP)-release
	$(PY) scripts/check_release.py

$(VENV)/.phutball-tools:
	@command -v cargo >/dev/null || { echo "phutball needs Rust: see https://rustup.rs" >&2; exit 1; }
	@test -x $(PY) || { \
		$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("phutball needs Python 3.11 or later, as in: make PYTHON=python3.11")' && \
		$(PYTHON) -m venv $(VENV); }
	$(PY) -m pip install --quiet 'pip>=25.1'
	@touch $@

$(BUILT): $(VENV)/.phutball-tools $(SOURCES)
	@echo "Building phutball; the first time takes a minute or two."
	$(PY) -m pip install --quiet --editable .
	@touch $@

$(GROUP)-%: $(VENV)/.phutball-tools pyproject.toml
	$(PY) -m pip install --quiet --group $*
	@touch $@
