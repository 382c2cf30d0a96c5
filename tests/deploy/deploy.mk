# Included by the Makefile: the files in deploy/ before the real Kubernetes and Slurm.
KUBERNETES := .venv-kubernetes

.PHONY: test-deploy test-kubernetes test-slurm

test-deploy: test-kubernetes test-slurm

test-kubernetes: $(KUBERNETES)/.ready  ## Apply the manifest to an API server of its own. Needs micromamba.
	$(BIN)/pytest --full tests/deploy/real_kubernetes.py tests/deploy/test_kubernetes.py $(ARGS)

test-slurm: $(VENV)/.dev  ## Submit the script to a Slurm of its own, on this machine.
	@PATH=$$PATH:/usr/sbin; for program in munged slurmctld slurmd sbatch shellcheck; do command -v $$program >/dev/null || \
		{ echo "This needs: sudo apt-get install slurmctld slurmd slurm-client munge shellcheck" >&2; exit 1; }; done
	$(BIN)/pytest --full tests/deploy/real_slurm.py tests/deploy/test_slurm.py $(ARGS)

$(KUBERNETES)/.ready: tests/pins/keda.txt | $(VENV)/.dev
	micromamba create --yes --quiet --prefix $(abspath $(KUBERNETES)) --override-channels --channel conda-forge \
		kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(KUBERNETES)/keda
	$(BIN)/uv pip install --quiet --python $(KUBERNETES)/keda --constraint $< cloudcoil-models-keda
	@touch $@
