# On Linux, PyPI's torch is a CUDA build of several gigabytes. To get it from elsewhere:
#     make demo TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt
SOURCE := agents arena cli configs envs games play train

export ORT_DISABLE_TELEMETRY = 1

.PHONY: demo setup test test-install test-torchrl lint typecheck

demo: setup
	$(BIN)/pigpen train buta-duel

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --upgrade pip
	$(INSTALL) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX) --no-deps) torch==2.13.0
	$(INSTALL) --editable '.[train,cluster]' --group dev
	touch $@

# Without a browser the page's tests are skipped, and pytest says so.
test: setup
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| $(BIN)/playwright install chromium || echo "Chromium could not be installed."
	$(BIN)/python -m pytest -n 2

test-install:
	PYTHON=$(PYTHON) TORCH_INDEX=$(TORCH_INDEX) .ci/install

test-torchrl: setup
	$(INSTALL) --group torchrl
	PIGPEN_TEST_TORCHRL=1 $(BIN)/python -m pytest tests/examples -k torchrl

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow `package-dir`, so it gets a copy laid out as the package is installed.
typecheck: setup
	rm -rf build/typecheck && mkdir -p build/typecheck
	cp -Rp api build/typecheck/pigpen && cp -Rp $(SOURCE) build/typecheck/pigpen
	MYPYPATH=build/typecheck $(BIN)/mypy -p pigpen
