"""The script under a Slurm of its own, with one node on loopback. Only `make test-slurm` collects it."""

import contextlib
import getpass
import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.deploy.training import SCORED, SCRIPT, SERVICE, trainer
from tests.support.processes import Process, clean_environment, eventually, free_port, is_running

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdSpoolDir={folder}/spool
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=16 RealMemory=65536
PartitionName=test Nodes={host} Default=YES State=UP
"""


@pytest.fixture(scope="module")
def slurm():
    """Runs one of Slurm's commands. The node claims the size that the script asks for."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # as MUNGE wants of its socket's folder
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        host, ports = socket.gethostname().partition(".")[0], [free_port() for _ in range(2)]
        (folder / "slurm.conf").write_text(
            CONFIG.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
        )
        env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{os.environ['PATH']}:/usr/sbin", **SERVICE}

        def run(*command, cwd=None):
            options = {"cwd": cwd, "env": clean_environment(**env), "text": True, "stdout": subprocess.PIPE}
            return subprocess.run(command, check=True, **options).stdout.strip()

        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        stack.enter_context(
            Process(["munged", "--foreground", f"--socket={folder}/munge.socket", *files], env)
        )
        eventually((folder / "munge.socket").exists)
        for daemon in ("slurmctld", "slurmd"):
            stack.enter_context(Process([daemon, "-D"], env))
        eventually(lambda: run("sinfo", "--noheader", "--format=%D %t") == "1 idle")
        stack.callback(run, "scancel", "--partition=test")
        yield run


class Job:
    def __init__(self, slurm, folder, *arguments):
        self._slurm, self._folder = slurm, folder
        self.id = slurm("sbatch", "--parsable", *arguments, cwd=folder)

    @property
    def output(self):
        path = self._folder / f"slurm-{self.id}.out"
        return path.read_text() if path.exists() else ""

    def scored(self, trainers=1):
        """Its processes, once each trainer has had a reward."""
        eventually(lambda: self.output.count('"scored"') == trainers or self.ending(), 600)
        seen = [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]
        assert seen == [SCORED] * trainers, self.output
        everyone = psutil.process_iter(["cwd"])
        processes = [each for each in everyone if each.info["cwd"] == str(self._folder)]
        processes += [child for each in processes for child in each.children(recursive=True)]
        assert len(processes) > 3
        return processes

    def ending(self):
        shown = self._slurm("scontrol", "show", "job", self.id)
        state, status = (re.search(rf" {name}=(\w+)", shown)[1] for name in ("JobState", "ExitCode"))
        return None if state in ("PENDING", "RUNNING", "COMPLETING") else (state, int(status))


def test_the_script_passes_shellcheck():
    subprocess.run(["shellcheck", SCRIPT], check=True)


def test_a_job_scores_and_ends_as_its_trainer_does(slurm, tmp_path):
    job = Job(slurm, tmp_path, SCRIPT, *trainer(status=7))
    job.scored()
    assert "Scoring at http://127.0.0.1:" in job.output
    (tmp_path / "finish").touch()
    assert eventually(job.ending) == ("FAILED", 7)
    assert '"event": "serving"' in (tmp_path / f"gaugeblock-{job.id}.log").read_text()


def test_each_task_of_an_srun_is_served(slurm, tmp_path):
    job = Job(slurm, tmp_path, "--ntasks-per-node=2", "--cpus-per-task=8", SCRIPT, "srun", *trainer())
    job.scored(trainers=2)
    (tmp_path / "finish").touch()
    assert eventually(job.ending) == ("COMPLETED", 0)


def test_a_cancelled_job_leaves_nothing_behind(slurm, tmp_path):
    job = Job(slurm, tmp_path, SCRIPT, *trainer())
    processes = job.scored()
    slurm("scancel", job.id)
    assert eventually(job.ending)[0] == "CANCELLED"
    eventually(lambda: not any(map(is_running, processes)))
