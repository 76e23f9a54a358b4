# On Linux, PyPI's torch is a CUDA build of several gigabytes. To get it from elsewhere:
#     make demo TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
EXTRAS := train,cluster,llm
LOWEST := .venv-lowest
LIBRARIES := .venv-libraries
CONSTRAINTS = -c constraints.txt
PIP = python -m pip install --quiet $(CONSTRAINTS)
# The folders that install inside the package, as pyproject.toml lists them.
SOURCE := $(shell sed -n 's/^"pigpen\.[a-z]*" = "\(.*\)"/\1/p' pyproject.toml)

export ORT_DISABLE_TELEMETRY = 1

.PHONY: demo setup docs speed lint typecheck build/installed
.PHONY: test test-slow test-all test-install test-libraries test-lowest test-tools

demo: setup
	$(BIN)/pigpen train buta-quick

setup: $(VENV)/.installed

# Makes the virtual environment of the target, with torch and then $(1). On every editable
# install setuptools warns of a folder named `pigpen` beside the user's script, which is only noise.
define install
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --upgrade pip
	$(@D)/bin/$(PIP) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX) --no-deps) torch==2.13.0
	PYTHONWARNINGS='ignore:Editable installation' $(@D)/bin/$(PIP) $(1)
endef

$(VENV)/.installed: pyproject.toml constraints.txt
	$(call install,--editable '.[$(EXTRAS)]' --group dev)
	touch $@

# Only PufferLib's compiled game is used, and it has no wheel for some machines.
$(PEERS)/.installed: pyproject.toml constraints.txt
	$(call install,--editable '.[train]' --group peers)
	-$(@D)/bin/$(PIP) --no-deps --only-binary :all: pufferlib==2.0.2
	touch $@

build/lowest.txt: pyproject.toml
	mkdir -p $(@D)
	grep -oE '"[A-Za-z0-9_-]+>=[0-9.]+' $< | sed 's/"//; s/>=/==/' > $@

$(LOWEST)/.installed: CONSTRAINTS = -c build/lowest.txt --build-constraint build/lowest.txt
$(LOWEST)/.installed: build/lowest.txt
	$(call install,--editable '.[$(EXTRAS)]' --group dev)
	touch $@

# Tianshou needs an older filelock, and RLlib an older Gymnasium, than the rest is tested with.
build/libraries.txt: constraints.txt
	mkdir -p $(@D)
	grep -vE '^(filelock|gymnasium)==' $< > $@

$(LIBRARIES)/.installed: CONSTRAINTS = -c build/libraries.txt
$(LIBRARIES)/.installed: EXTRAS = train,jax,llm
$(LIBRARIES)/.installed: pyproject.toml build/libraries.txt
	$(call install,--editable '.[$(EXTRAS)]' --group libraries)
	touch $@

# The JavaScript tools, and the libraries that the tests load into Node and into browsers.
node_modules/.installed: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@

speed: $(PEERS)/.installed
	$(PEERS)/bin/python -m benchmarks.speed $(PARTS)

# A warning fails the build, and a broken link is a warning.
docs: setup
	$(BIN)/python -m docs.tools
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "Open build/docs/index.html in a browser."

# Without a browser or Node their tests are skipped, and pytest says so.
test-tools: setup $(if $(shell command -v npm),node_modules/.installed)
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| $(BIN)/playwright install chromium || echo "Chromium could not be installed."

test: test-tools
	$(BIN)/python -m pytest -n 2 -m "not slow"

test-slow: test-tools
	$(BIN)/python -m pytest -n 2 -m slow

test-all: test test-slow

test-install:
	PYTHON=$(PYTHON) TORCH_INDEX=$(TORCH_INDEX) SOURCE="$(SOURCE)" .ci/install

# The tests with other projects' libraries, which need an environment of their own.
test-libraries: $(LIBRARIES)/.installed
	$(LIBRARIES)/bin/python -m pytest -n 2 tests/libraries

# The tests, or only those in TESTS, with the oldest libraries that pyproject.toml allows.
test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python -m pytest -n 2 $(TESTS)

lint: build/installed node_modules/.installed
	node_modules/.bin/biome ci --error-on-warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/installed && $(abspath $(BIN))/lint-imports ../../pyproject.toml --no-cache --no-logo

typecheck: build/installed node_modules/.installed
	node_modules/.bin/tsc
	MYPYPATH=build/installed $(BIN)/mypy -p pigpen

# Neither mypy nor import-linter follows `package-dir`, so they get a copy laid out as installed.
build/installed: setup
	rm -rf $@ && mkdir -p $@
	cp -Rp api $@/pigpen && cp -Rp $(SOURCE) $@/pigpen
