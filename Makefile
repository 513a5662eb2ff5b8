# Every target makes .venv and installs what it needs. Bring Python 3.11+ and Rust.
PYTHON ?= python3

VENV := .venv
BIN := $(VENV)/bin
BUILT := $(VENV)/.built
PEERS := target/peers
# Folders are listed too, so that deleting a file counts as a change.
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src)

export VIRTUAL_ENV := $(CURDIR)/$(VENV)
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python
export JUPYTER_PREFER_ENV_PATH := 1
# maturin refuses to choose between a conda environment and ours.
unexport CONDA_PREFIX

.PHONY: demo build test test-rust test-python test-browser campaign lint lab notebooks bench peers
.NOTPARALLEL:

demo: $(BUILT)
	$(BIN)/python examples/demo.py

build: $(BUILT)

test: test-rust test-python

# Rust tests link libpython and the extension must not. A profile of its own for pyo3-ffi
# keeps both builds of it in target/, where they share every crate that is not above it.
test-rust: $(VENV)/pyvenv.cfg
	lib=$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))') && \
	LD_LIBRARY_PATH="$$lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" \
	DYLD_FALLBACK_LIBRARY_PATH="$$lib" \
	cargo test --release --config profile.release.package.pyo3-ffi.opt-level=2

# Each process loads Dask, Z3 and matplotlib, and some tests start more, so four are enough.
test-python: $(BUILT) $(VENV)/.has-test
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

# The differential tests at length: make campaign WINLOSE_ROUNDS=200 WINLOSE_SEED=7
WINLOSE_ROUNDS ?= 30
campaign: $(BUILT) $(VENV)/.has-test
	WINLOSE_ROUNDS=$(WINLOSE_ROUNDS) $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 tests/campaign

# Plays in a real JupyterLab. Bring Chromium or Chrome, on PATH.
test-browser: $(BUILT) $(VENV)/.has-notebook $(VENV)/.has-browser
	$(BIN)/python -m pytest tests/browser

lint: $(BUILT) $(VENV)/.has-lint
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest winlose._core

lab: $(BUILT) $(VENV)/.has-notebook $(VENV)/.has-notebooks
	$(BIN)/jupyter lab notebooks

# Timings and progress bars would change the files on every run.
notebooks: $(BUILT) $(VENV)/.has-notebook $(VENV)/.has-notebooks
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --to notebook --execute --inplace --coalesce-streams \
		--ExecutePreprocessor.record_timing=False --ExecutePreprocessor.store_widget_state=False \
		notebooks/*.ipynb
	$(BIN)/python .ci/still_pictures.py notebooks/*.ipynb

# make bench ONLY="table peas --quick"
bench: $(BUILT) $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

# Rivals for the heap games, which join make bench once they are installed.
peers: $(PEERS)/bin/ogsolve $(PEERS)/bin/igsolve

# GPL programs, which the benchmarks only run. Their output is parsed, so the versions are fixed.
$(PEERS)/bin/ogsolve:
	cargo install ogsolve --version 0.0.7 --root $(PEERS)

$(PEERS)/bin/igsolve:
	cargo install igsolve --version 0.1.2 --locked --root $(PEERS)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("winlose needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

# Installs one extra or dependency group. pip would build the package for the first,
# and before version 25.1 does not know the second.
$(VENV)/.has-%: pyproject.toml $(VENV)/pyvenv.cfg
	@$(BIN)/python -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb")); print(*(p["project"]["optional-dependencies"] | p["dependency-groups"])["$*"], sep="\n")' > $@.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $@.txt
	@mv $@.txt $@

$(BUILT): $(SOURCES) $(VENV)/.has-build
	$(BIN)/maturin develop --release
	@touch $@
