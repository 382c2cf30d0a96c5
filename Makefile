PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: serve test test-docker image bench soak lint format constraints service-packages test-packages

serve: $(VENV)/.service  ## Set up and run the service. Flags go in ARGS.
	exec $(BIN)/gaugeblock serve $(ARGS)

test: lint  ## Set up, lint and run every test. Arguments for pytest go in ARGS.
	$(BIN)/pytest $(ARGS)

test-docker: $(VENV)/.dev  ## Test the containers, building the image if there is none.
	docker image inspect gaugeblock >/dev/null 2>&1 || $(MAKE) image
	$(BIN)/pytest tests/docker/test_compose.py $(ARGS)

bench: $(VENV)/.dev  ## Compare with forking inside the trainer. Takes ARGS='--answers FILE'.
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
		--extra service --extra dev --no-header --no-annotate --output-file constraints.txt

service-packages:
	@scripts/system-packages $(PYTHON)

test-packages:
	@scripts/system-packages $(PYTHON) test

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
