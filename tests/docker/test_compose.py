"""The shipped compose file, on a real engine. Run by `make test-docker`."""

import hashlib
import json
import subprocess

import pytest

from gaugeblock import Client
from tests.support.load import Load
from tests.support.processes import clean_environment, eventually, free_port
from tests.support.samples import RIGHT, ROOT, cad, fresh, roundtrip

PORT = free_port()
URL = f"http://127.0.0.1:{PORT}"
COMPOSE = ("compose", "--project-name", f"gaugeblock-test-{PORT}")


def docker(*arguments):
    env = clean_environment(GAUGEBLOCK_PORT=str(PORT), GAUGEBLOCK_TOKENS="")
    done = subprocess.run(
        ["docker", *arguments], cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout


def containers(service):
    return json.loads(docker("inspect", *docker(*COMPOSE, "ps", "--quiet", service).split()))


@pytest.fixture(scope="module")
def client():
    try:
        docker(*COMPOSE, "up", "--wait", "--scale", "worker=2")
        with Client(URL) as client:
            eventually(lambda: client.info()["slots"] == 4)
            yield client
    finally:
        print(docker(*COMPOSE, "logs", "--tail", "20"))
        docker(*COMPOSE, "down", "--volumes")


def test_the_image_holds_this_checkout(client):
    script = (
        "cd /opt/gaugeblock/lib/python*/site-packages && find gaugeblock* -name '*.py' -exec sha256sum {} +"
    )
    shipped = {
        line.split()[0] for line in docker(*COMPOSE, "exec", "-T", "api", "sh", "-c", script).splitlines()
    }
    sources = [path for part in ("client", "workers", "service") for path in (ROOT / part).rglob("*.py")]
    assert shipped == {hashlib.sha256(path.read_bytes()).hexdigest() for path in sources}, "run `make image`"


def test_both_kinds_are_scored_behind_every_layer(client):
    text = cad(f"cq.Workplane().text('A', 5, 1)\n{RIGHT}\ncq.exporters.export(result, 'a.step')")
    assert [result.reward for result in client.score_many([text, roundtrip("abcd")])] == [1, 0.5]
    layers = ["rlimits", "privileges", "landlock", "seccomp", "accounting"]
    assert client.info()["sandbox"] == dict.fromkeys(layers, True)


def test_the_image_has_build123d(client):
    reference = {"code": "result = cq.Workplane().box(1, 2, 3)"}
    assert client.score_part("result = Box(1, 2, 3)", reference, language="build123d").reward == 1


def test_workers_are_confined_and_redis_is_not_published(client):
    for worker in containers("worker"):
        host = worker["HostConfig"]
        assert worker["Config"]["User"] == "10001"
        assert (host["ReadonlyRootfs"], host["Privileged"], host["CapDrop"]) == (True, False, ["ALL"])
        assert host["SecurityOpt"] == ["no-new-privileges:true"]
        assert min(host["Memory"], host["PidsLimit"]) > 0
        [network] = json.loads(docker("network", "inspect", *worker["NetworkSettings"]["Networks"]))
        assert network["Internal"]
    assert not containers("redis")[0]["HostConfig"]["PortBindings"]


def test_greedy_answers_do_not_harm_their_neighbours(client):
    greedy = [
        "hog = []\nwhile True: hog.append(b'x' * (64 << 20))",
        "for n in range(10**9): open(str(n), 'wb').write(bytes(15 << 20))",
    ]
    exporter = f"{RIGHT}\ncq.exporters.export(result, 'a.svg')"
    results = client.score_many(fresh(code) for code in [*greedy, exporter] * 2)
    assert [result.outcome for result in results] == ["out_of_memory", "too_large", "pass"] * 2
    assert not any(worker["State"]["OOMKilled"] or worker["RestartCount"] for worker in containers("worker"))


def test_killing_a_worker_container_under_load_loses_nothing(client):
    with Load([URL], callers=8) as load:
        eventually(lambda: load.advanced_past(20))
        docker("kill", containers("worker")[0]["Id"])
        eventually(lambda: client.info()["slots"] == 2)
        eventually(lambda count=load.scored + 20: load.advanced_past(count))
