"""The Slurm script under plain bash. real_slurm.py submits it to Slurm itself."""

import os
import signal
import socket

import pytest

from tests.deploy.training import SCORED, SCRIPT, SERVICE, trainer
from tests.support.processes import Process, eventually, is_running


def job(*command, **variables):
    return Process(["bash", SCRIPT, *command], SERVICE | variables)


def scored(running):
    """The job's processes, once its trainer has had a reward."""
    eventually(lambda: running.events("scored") or running.popen.poll() is not None, 300)
    assert running.events("scored") == [SCORED]
    return running.descendants()


def test_without_a_command_it_says_how_to_give_one():
    with job() as running:
        assert running.popen.wait(60) == 2
        assert "sbatch train.sbatch python train.py" in running.log


def test_no_trainer_starts_without_a_service():
    with job("touch", "started", SCORING_COMMAND="/no/such/gaugeblock") as running:
        assert running.popen.wait(60) == 1
        assert "did not start" in running.log
        assert "/no/such/gaugeblock: No such file" in running.log
        assert not (running.cwd / "started").exists()


@pytest.mark.full
@pytest.mark.parametrize(("ending", "status"), [("trainer", 7), ("job", 143), ("service", 1)])
def test_the_trainer_is_served_and_the_first_to_end_ends_the_rest(ending, status):
    # As sbatch passes them on from a shell that is set up for a shared service.
    inherited = {"GAUGEBLOCK_URL": "http://127.0.0.1:1", "GAUGEBLOCK_TOKEN": "old", "GAUGEBLOCK_PORT": "1"}
    with job(*trainer(status=7), **inherited) as running:
        processes = scored(running)
        if ending == "trainer":
            (running.cwd / "finish").touch()
        elif ending == "job":
            running.popen.terminate()
        else:
            [service] = [each for each in processes if is_running(each) and "serve" in each.cmdline()]
            os.kill(service.pid, signal.SIGKILL)
        assert running.popen.wait(120) == status
        assert ("so the trainer is stopped too" in running.log) == (ending == "service")
        eventually(lambda: not any(map(is_running, processes)))


@pytest.mark.full
def test_a_job_of_several_nodes_is_given_the_first_one_s_name():
    with job(*trainer(), SLURM_JOB_NUM_NODES="2") as running:
        scored(running)
        assert f"Scoring at http://{socket.gethostname()}:" in running.log
