"""The distribution, installed as a user would into new virtual environments."""

import os
import signal
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.installs import UV, install, run
from tests.support.processes import Server, eventually, is_running
from tests.support.samples import cad, roundtrip, slow
from tests.support.sampling import full_only

# Together, so that the distribution is built once.
pytestmark = pytest.mark.xdist_group("embedded")


def test_the_sdist_ships_no_stray_file(checkout):
    with tarfile.open(next(checkout.glob("dist/*.tar.gz"))) as sdist:
        names = [name.partition("/")[2] for name in sdist.getnames()]
    assert "client/gaugeblock/py.typed" in names
    assert ".env" not in names


def test_installed_plain_it_is_a_thin_client(checkout, tmp_path, embedded):
    scripts = install(tmp_path / "venv", next(checkout.glob("dist/*.whl")))
    installed = run(*UV, "pip", "freeze", "--python", scripts.parent).lower()
    assert "httpx" in installed
    assert not [name for name in ("cadquery", "fastapi", "redis", "numpy") if name in installed]
    code = f"import gaugeblock; print(gaugeblock.Client({embedded.url!r}).score({cad()!r}).reward)"
    assert run(scripts / "python", "-c", code, cwd=tmp_path) == "1.0\n"
    refusal = subprocess.run([scripts / "gaugeblock", "serve"], capture_output=True, text=True)
    assert refusal.returncode == 1
    assert "pip install '.[service]'" in refusal.stderr


@pytest.mark.parametrize(("source", "stop"), [("wheel", signal.SIGINT), full_only("git", signal.SIGTERM)])
def test_installed_whole_it_scores_and_leaves_nothing_behind(checkout, installed, tmp_path, source, stop):
    from_git = f"gaugeblock[service] @ git+{checkout.as_uri()}"
    scripts = installed if source == "wheel" else install(tmp_path / "venv", from_git)
    with Server([scripts / "gaugeblock"], slots=1).wait_for() as server, ThreadPoolExecutor() as pool:
        assert [result["reward"] for result in server.batch([cad(), roundtrip("abcd")])] == [1, 0.5]
        # Here the project shares a folder with the libraries that programs may read.
        for cheat in ("import gaugeblock.tasks.reference", "from gaugeblock_workers.plate import facts"):
            assert "PermissionError" in server.score(cad(cheat))["detail"]

        in_flight = pool.submit(server.score, slow(1))
        eventually(lambda: server.info()["queued"]["cad"] or in_flight.done())
        processes = server.descendants()
        assert processes
        assert list(server.temp.iterdir())
        os.killpg(server.popen.pid, stop)  # the whole group, as a terminal does
        assert server.popen.wait(60) == 0
        assert in_flight.result()["reward"] == 1
        assert not [process for process in processes if is_running(process)]
        assert not list(server.temp.iterdir())
        assert "Traceback" not in server.log
