PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# torch only writes checkpoints for the tests. A version that has a CPU build keeps the download small.
TORCH ?= torch==2.13.0

# The newest Python that every dependency has wheels for.
NEWEST ?= 3.14

# Two workers fill the cores, so BLAS's own threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

.PHONY: run test test-newest test-slow test-listening lint environments

run:
	$(PYTHON) run.py $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) $(ARGS)

# conda-forge has that Python, and a small torch for it. Later Pythons get later libraries too.
test-newest: | $(VENV)-$(NEWEST)/conda-meta
	$(MAKE) test VENV=$(VENV)-$(NEWEST) TORCH=torch

# In the order of the files. By default those with fewest tests come last, and here they are the longest.
test-slow: $(VENV)/.dev $(VENV)-agents/.agents
	AGENTS_PYTHON=$(abspath $(VENV)-agents/bin/python) $(PYTEST) --no-loadscope-reorder -m slow $(ARGS)

# optimum pins old libraries, so Whisper listens from an environment of its own.
test-listening: $(VENV)-check/.check
	OPENBLAS_NUM_THREADS=1 $(VENV)-check/bin/pytest -q -m listening tests/listening $(ARGS)

# mypy needs to see the folders under the package's name.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	root=$$(mktemp -d) && trap 'rm -r $$root' EXIT && ln -s "$(CURDIR)" $$root/cosyvoice_lite && cd $$root && \
	"$(abspath $(BIN))/mypy" --config-file cosyvoice_lite/pyproject.toml --explicit-package-bases \
		$(addprefix cosyvoice_lite/,app export runtime webui)

# All at once, with -j: an install mostly waits.
environments: $(VENV)/.dev $(VENV)-agents/.agents $(VENV)-check/.check | $(VENV)-$(NEWEST)/conda-meta
	$(MAKE) $(VENV)-$(NEWEST)/.dev VENV=$(VENV)-$(NEWEST) TORCH=torch

# Without python3-venv, a folder is left that lacks only pip.
%/bin/pip:
	$(PYTHON) -m venv $*

$(VENV)-$(NEWEST)/conda-meta:
	micromamba create -q -y -p $(abspath $(@D)) -c conda-forge python=$(NEWEST) pip pytorch-cpu

$(VENV)/.dev: pyproject.toml | $(VENV)/bin/pip
	$(BIN)/pip install -q --no-compile $(TORCH) -e '.[dev]'
	touch $@

$(VENV)-check/.check: pyproject.toml | $(VENV)-check/bin/pip
	$(VENV)-check/bin/pip install -q --no-compile $(TORCH) -e '.[check,kokoro,ja,grpc]' httpx hypothesis openai playwright pytest pytest-timeout soundfile
	touch $@

$(VENV)-agents/.agents: | $(VENV)-agents/bin/pip
	$(VENV)-agents/bin/pip install -q --no-compile livekit-plugins-openai pipecat-ai
	touch $@
