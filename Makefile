PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# torch only writes checkpoints for the tests. A version that has a CPU build keeps the download small.
TORCH ?= torch==2.13.0

# The newest Python that every dependency has wheels for.
NEWEST ?= 3.14

.PHONY: run test test-newest test-slow test-listening lint

run: $(VENV)/.run
	$(BIN)/python app.py $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

# conda-forge has that Python, and a small torch for it. Later Pythons get later libraries too.
test-newest: | $(VENV)-$(NEWEST)/conda-meta
	$(MAKE) test VENV=$(VENV)-$(NEWEST) TORCH=torch

test-slow: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow $(ARGS)

# optimum pins old libraries, so Whisper listens from an environment of its own.
test-listening: $(VENV)-check/.check
	$(VENV)-check/bin/pytest -q -m listening tests/listening $(ARGS)

# mypy needs to see the folders under the package's name.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	root=$$(mktemp -d) && trap 'rm -r $$root' EXIT && ln -s "$(CURDIR)" $$root/cosyvoice_lite && cd $$root && \
	"$(abspath $(BIN))/mypy" --config-file cosyvoice_lite/pyproject.toml --explicit-package-bases \
		$(addprefix cosyvoice_lite/,app export runtime webui)

# Without python3-venv, a folder is left that lacks only pip.
%/bin/pip:
	$(PYTHON) -m venv $*

$(VENV)-$(NEWEST)/conda-meta:
	micromamba create -q -y -p $(abspath $(@D)) -c conda-forge python=$(NEWEST) pip pytorch-cpu

$(VENV)/.run: pyproject.toml requirements-cpu.txt | $(VENV)/bin/pip
	$(BIN)/pip install -r requirements-cpu.txt
	touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/bin/pip
	$(BIN)/pip install -q $(TORCH) -e '.[dev]'
	touch $@

$(VENV)-check/.check: pyproject.toml | $(VENV)-check/bin/pip
	$(VENV)-check/bin/pip install -q $(TORCH) -e '.[check,kokoro,ja,grpc]' httpx hypothesis openai playwright pytest pytest-timeout soundfile
	touch $@
