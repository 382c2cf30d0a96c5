import errno
import signal
import subprocess

import pyseccomp
import pytest

from tests.support.processes import GAUGEBLOCK, Server, clean_environment, free_port
from tests.support.samples import cad, fresh
from tests.support.sampling import full_only


def run(*arguments, env=None, **options):
    env = clean_environment(COLUMNS="200", **(env or {}))
    done = subprocess.run(
        [*GAUGEBLOCK, *arguments], capture_output=True, text=True, env=env, timeout=120, **options
    )
    assert "Traceback" not in done.stderr
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def without_landlock():
    """Makes this process and its children see a kernel that was built without it."""
    syscalls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    syscalls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    syscalls.load()


def test_doctor_tries_everything(rq):
    code, output = run("doctor", "--redis-url", rq.redis.url)
    assert code == 0
    for name in (
        "rlimits",
        "privileges",
        "landlock",
        "seccomp",
        "known cad answers",
        "known part answers",
        "redis",
    ):
        assert f"{name} ok" in output


@pytest.mark.full
def test_doctor_says_what_is_wrong_and_how_to_mend_it():
    code, output = run("doctor", f"--redis-url=redis://127.0.0.1:{free_port()}", preexec_fn=without_landlock)
    assert code == 1
    for words in ("landlock FAILED this kernel has no Landlock", "Linux 5.13", "seccomp ok", "redis FAILED"):
        assert words in output


def test_doctor_names_a_missing_system_library(tmp_path):
    (tmp_path / "OCP.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    code, output = run("doctor", env={"PYTHONPATH": str(tmp_path)})
    assert code == 1
    assert "libGL.so.1" in output
    assert "apt-get install libgl1" in output


@pytest.mark.parametrize("command", ["serve", full_only("worker")])
def test_nothing_starts_without_a_layer(command):
    where = "--port=0" if command == "serve" else f"--redis-url=redis://127.0.0.1:{free_port()}"
    code, output = run(command, where, "--slots=1", preexec_fn=without_landlock)
    assert code == 1
    assert "no Landlock" in output
    assert "--sandbox best-effort" in output


@pytest.mark.full
def test_best_effort_runs_without_a_layer_and_says_so():
    with Server(
        slots=1, sandbox="best-effort", options={"preexec_fn": without_landlock}
    ).wait_for() as server:
        assert server.score(cad())["reward"] == 1
        assert [name for name, holds in server.info()["sandbox"].items() if not holds] == ["landlock"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        full_only(["worker"], "--redis-url"),
        (["serve", "--mem-mb=1"], "mem_mb"),
        full_only(["serve", "--config=absent.toml"], "absent.toml"),
        (["serve", "--host=0.0.0.0"], "GAUGEBLOCK_TOKENS"),
    ],
)
def test_a_wrong_command_gets_one_clear_line(arguments, words):
    code, output = run(*arguments)
    assert code == 1
    assert words in output


def test_under_nohup_a_hang_up_is_ignored(rq):
    with Server(["nohup", *GAUGEBLOCK], redis_url=rq.redis.url).wait_for() as server:
        server.popen.send_signal(signal.SIGHUP)
        assert server.score(fresh())["reward"] == 1
        # A server that was draining would have finished that one too.
        assert server.score(fresh())["reward"] == 1


def test_a_taken_port_is_named(embedded):
    code, output = run("serve", "--port", embedded.url.rpartition(":")[2])
    assert code == 1
    assert "already in use" in output
