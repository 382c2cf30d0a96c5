# Included by the Makefile. Each trainer is a target of its own, and a prerequisite of test-trainers.
TRAINERS := .venv-trainers

.PHONY: test-trainers test-trl

test-trainers: test-trl  ## Run the hooks under the real trainers, on the CPU. Downloads them.

test-trl: $(TRAINERS)/.ready
	$(BIN)/pytest -s tests/trainers/real_trl.py $(ARGS)

# PyTorch goes in by pip, which heeds a pip.conf that names a CPU build.
$(TRAINERS)/.ready: pyproject.toml constraints-trainers.txt | $(VENV)/.dev
	$(PYTHON) -m venv $(TRAINERS)
	$(TRAINERS)/bin/pip install --quiet --constraint constraints-trainers.txt torch
	$(BIN)/uv pip install --quiet --python $(TRAINERS) --constraint constraints-trainers.txt --editable . trl
	@touch $@
