# Included by the Makefile. Trainers disagree about versions, so each has an environment of its own.
ON_TORCH := trl verl openrlhf slime
TRAINERS := $(ON_TORCH) prime-rl nemo-gym openenv
# The source of the two that are not on PyPI. Their tests skip without it.
UPSTREAM ?= ../shared/upstream
TRAINER_INSTALL = $(BIN)/uv pip install --quiet --python $(@D) --constraint tests/pins/$(@D:.venv-%=%).txt \
	--excludes tests/pins/gpu-only.txt

.PHONY: test-trainers $(TRAINERS:%=test-%) trainer-pins

test-trainers: $(TRAINERS:%=test-%)  ## Run the hooks under the real trainers, on the CPU. Downloads them.

$(TRAINERS:%=test-%): test-%: .venv-%/.ready  ## One of them, as in test-verl.
	$(BIN)/pytest tests/trainers/real_$(subst -,_,$*).py $(ARGS)

$(TRAINERS:%=.venv-%/.ready): .venv-%/.ready: pyproject.toml tests/pins/%.txt | $(VENV)/.dev

# PyTorch goes in by pip, which heeds a pip.conf that names a CPU build.
define new_with_torch
$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install --quiet --constraint tests/pins/$(@D:.venv-%=%).txt torch
endef

define new_on_python
python=$$(scripts/find-python $(1)) && $(BIN)/uv venv --quiet --allow-existing --python "$$python" $(@D)
endef

define unpack
mkdir -p $(@D)/source && tar --extract --file $(1) --directory $(@D)/source
endef

.venv-trl/.ready .venv-verl/.ready .venv-openrlhf/.ready:
	$(new_with_torch)
	$(TRAINER_INSTALL) --editable . $(PACKAGES_$(@D:.venv-%=%))
	@touch $@

PACKAGES_trl := trl
PACKAGES_verl := 'verl[verl-core]'
PACKAGES_openrlhf := openrlhf

.venv-slime/.ready:
ifneq ($(wildcard $(UPSTREAM)/slime.tar.gz),)
	$(new_with_torch)
	$(call unpack,$(UPSTREAM)/slime.tar.gz)
	$(TRAINER_INSTALL) --editable . $(@D)/source
	@touch $@
endif

.venv-prime-rl/.ready:
ifneq ($(wildcard $(UPSTREAM)/prime-rl-configs.tar.gz),)
	$(call new_on_python,3.12)
	$(call unpack,$(UPSTREAM)/prime-rl-configs.tar.gz)
	$(TRAINER_INSTALL) --editable '.[verifiers]' $(@D)/source/packages/prime-rl-configs
	@touch $@
endif

.venv-nemo-gym/.ready:
	$(call new_on_python,3.13.14)
	$(TRAINER_INSTALL) --editable '.[nemo-gym]'
	@touch $@

.venv-openenv/.ready:
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(TRAINER_INSTALL) --editable '.[openenv]'
	@touch $@

trainer-pins: $(TRAINERS:%=.venv-%/.ready)  ## Pin what is installed. Empty a trainer's file first to upgrade it.
	for trainer in $(TRAINERS); do \
		$(BIN)/uv pip freeze --quiet --python .venv-$$trainer | grep == | cut -d + -f 1 > tests/pins/$$trainer.txt; \
	done
