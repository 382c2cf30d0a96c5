PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
LEGACY := $(VENV)-legacy
SUPPORTED_PYTHONS := 3.11 3.12 3.13
OTHER_PYTHONS = $(filter-out $(shell $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])'),$(SUPPORTED_PYTHONS))
# One import compiles the small part of verifiers' dependencies that every test run would compile again.
WRITING_BYTECODE := env -u PYTHONDONTWRITEBYTECODE

.PHONY: serve test test-full pytest test-page test-docker image bench soak lint format constraints
.PHONY: service-packages test-packages browser-packages

serve: $(VENV)/.service  ## Set up and run the service. Flags go in ARGS.
	exec $(BIN)/gaugeblock serve $(ARGS)

test: lint  ## Set up, lint and run the tests, sampling the long sets. Arguments for pytest go in ARGS.
	@$(MAKE) --no-print-directory pytest

test-full: browser-packages lint  ## The same, with every test and case; then the sample on each other Python.
	@$(MAKE) --no-print-directory pytest SCOPE=--full
	@$(MAKE) --no-print-directory --jobs=1 --keep-going $(OTHER_PYTHONS:%=test-python-%)

test-python-%:  ## The tests of `make test` on one Python, as in test-python-3.12, in its own environment.
	python=$$(scripts/find-python $*) && $(MAKE) --no-print-directory pytest PYTHON="$$python" VENV=.venv-$*

pytest:
	@$(MAKE) --no-print-directory --jobs=2 $(VENV)/.verifiers $(LEGACY)/.ready
	$(WRITING_BYTECODE) $(BIN)/pytest --numprocesses 4 --dist loadgroup $(SCOPE) $(ARGS)

test-page: browser-packages $(VENV)/.dev  ## Test the page, also in Chromium.
	$(BIN)/pytest --full tests/page $(ARGS)

test-docker: $(VENV)/.dev  ## Test the containers, building the image if there is none.
	docker image inspect gaugeblock >/dev/null 2>&1 || $(MAKE) image
	$(BIN)/pytest tests/docker/test_compose.py $(ARGS)

bench: $(VENV)/.dev  ## Compare with forking inside the trainer. Takes ARGS='--answers FILE --pairs FILE'.
	$(BIN)/python -m benchmarks.throughput $(ARGS)

soak: $(VENV)/.dev  ## Watch resources over 10,000 answers, and time recovery from kills.
	$(BIN)/python -m benchmarks.soak $(ARGS)

image:
	docker build --file docker/Dockerfile --tag gaugeblock .

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

constraints: $(VENV)/.dev  ## Pin the dependencies anew, keeping the pins that still fit.
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
		--extra service --extra dev --extra verifiers --extra build123d \
		--no-header --no-annotate --output-file constraints.txt
	echo verifiers==0.3.1 | $(BIN)/uv pip compile pyproject.toml - --quiet --python-version 3.11 \
		--no-header --no-annotate --output-file tests/pins/legacy-verifiers.txt

service-packages:
	@scripts/system-packages $(PYTHON)

test-packages:
	@scripts/system-packages $(PYTHON) test

browser-packages:
	@scripts/system-packages $(PYTHON) browser

$(BIN)/pip: | service-packages
	$(PYTHON) -m venv $(VENV)

$(VENV)/.service: pyproject.toml constraints.txt | $(BIN)/pip service-packages
	@echo "Installing the service into $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable '.[service]'
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip test-packages
	@echo "Installing the service and its test tools into $(VENV); the first time takes a few minutes."
	$(INSTALL) uv
	$(BIN)/uv pip install --quiet --python $(VENV) --compile-bytecode \
		--constraint constraints.txt --editable '.[service,dev]'
	@touch $@ $(VENV)/.service

$(VENV)/.verifiers: $(VENV)/.dev
	$(BIN)/uv pip install --quiet --python $(VENV) --constraint constraints.txt --editable '.[verifiers]'
	$(WRITING_BYTECODE) $(BIN)/python -c 'import verifiers.v1.cli.eval.main'
	@touch $@

$(LEGACY)/.ready: pyproject.toml tests/pins/legacy-verifiers.txt | $(VENV)/.dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(LEGACY)
	$(BIN)/uv pip install --quiet --python $(LEGACY) --constraint tests/pins/legacy-verifiers.txt --editable . verifiers
	$(WRITING_BYTECODE) $(LEGACY)/bin/python -c 'import verifiers.scripts.eval, gaugeblock_cad.rubric, datasets'
	@touch $@

include tests/trainers/trainers.mk
include tests/deploy/deploy.mk
