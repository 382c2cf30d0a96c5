# Included by the Makefile: the frameworks that host an environment, each in an environment of its own.
NEMO_GYM := .venv-nemo-gym
OPENENV := .venv-openenv

.PHONY: test-nemo-gym test-openenv

test-trainers: test-nemo-gym test-openenv

test-nemo-gym: $(NEMO_GYM)/.ready  ## Collect rollouts with NeMo Gym's own launcher, servers and collector.
	$(BIN)/pytest tests/trainers/real_nemo_gym.py $(ARGS)

test-openenv: $(OPENENV)/.ready  ## Play episodes with OpenEnv's own server and clients.
	$(BIN)/pytest tests/trainers/real_openenv.py $(ARGS)

$(NEMO_GYM)/.ready: pyproject.toml constraints-nemo-gym.txt | $(VENV)/.dev
	python=$$(scripts/find-python 3.13.14) && $(BIN)/uv venv --quiet --allow-existing --python "$$python" $(NEMO_GYM)
	$(BIN)/uv pip install --quiet --python $(NEMO_GYM) --constraint constraints-nemo-gym.txt --editable '.[nemo-gym]'
	@touch $@

$(OPENENV)/.ready: pyproject.toml constraints-openenv.txt | $(VENV)/.dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(OPENENV)
	$(BIN)/uv pip install --quiet --python $(OPENENV) --constraint constraints-openenv.txt --editable '.[openenv]'
	@touch $@
