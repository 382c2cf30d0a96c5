"""The manifest's commands, variables and probes, run as plain processes on loopback."""

import contextlib
import functools
import operator
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from gaugeblock import Client
from gaugeblock_service.settings import Settings
from tests.deploy.manifests import container, named, pod
from tests.support.processes import GAUGEBLOCK, Process, eventually, free_port
from tests.support.samples import ROOT, slow

SECRET = {"redis-password": "5ec2e7", "tokens": "trainer:t0ken,evals:0ther", "autoscaler-token": "5ca1e"}


def test_pods_get_as_long_to_drain_as_the_docs_ask():
    settings, docs = Settings(), " ".join((ROOT / "docs/deployment.md").read_text().split())
    sums = re.findall(r"allow an? (front door|worker) `([^`]+)`", docs)
    needed = {part: eval(formula.replace("×", "*"), settings.model_dump()) for part, formula in sums}
    _, pause = container("front-door")["lifecycle"]["preStop"]["exec"]["command"]
    assert pod("front-door")["terminationGracePeriodSeconds"] > needed["front door"] + int(pause)
    assert pod("worker")["terminationGracePeriodSeconds"] > needed["worker"]


def test_the_docs_create_every_key_that_the_manifest_reads():
    docs = (ROOT / "docs/clusters.md").read_text()
    assert set(re.findall(r"--from-literal=([\w-]+)=", docs)) == set(SECRET)


class Node:
    """Does for a container what a kubelet would, with the cluster's addresses moved to loopback."""

    def __init__(self, folder):
        self.alive, self.port, redis_port = folder / "alive", free_port(), free_port()
        self._moves = {
            "@redis:": "@127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "6379": str(redis_port),
            "8000": str(self.port),
            "/tmp/alive": str(self.alive),
        }
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, name, *more):
        spec, env = container(name), self._env(name)
        return Process([*spec.get("command", GAUGEBLOCK), *self._words(spec["args"], env), *more], env)

    def passes(self, name, probe):
        action = container(name)[f"{probe}Probe"]
        if "httpGet" in action:
            with contextlib.suppress(httpx.TransportError):
                return httpx.get(self.url + action["httpGet"]["path"], trust_env=False).is_success
            return False
        env = self._env(name)
        command = self._words(action["exec"]["command"], env)
        return subprocess.run(command, env=os.environ | env, capture_output=True).returncode == 0

    def _env(self, name):
        env = {}
        for each in container(name)["env"]:
            key = each.get("valueFrom", {}).get("secretKeyRef", {}).get("key")
            [env[each["name"]]] = [SECRET[key]] if key else self._words([each["value"]], env)
        return env

    def _words(self, words, env):
        moved = (
            re.sub("|".join(map(re.escape, self._moves)), lambda old: self._moves[old[0]], w) for w in words
        )
        return [re.sub(r"\$\((\w+)\)", lambda name: env[name[1]], word) for word in moved]


def queue_depth(node):
    """As KEDA's metrics-api scaler reads it."""
    [trigger] = named("ScaledObject", "worker")["spec"]["triggers"]
    [token] = named("TriggerAuthentication", trigger["authenticationRef"]["name"])["spec"]["secretTargetRef"]
    url, service = urlsplit(trigger["metadata"]["url"]), named("Service", "gaugeblock")
    assert url.netloc == "{name}.{namespace}.svc:{port}".format(
        **service["metadata"], port=service["spec"]["ports"][0]["port"]
    )
    headers = {"authorization": f"Bearer {SECRET[token['key']]}"}
    document = httpx.get(node.url + url.path, headers=headers, trust_env=False, timeout=60).json()
    return functools.reduce(operator.getitem, trigger["metadata"]["valueLocation"].split("."), document)


@pytest.mark.full
def test_the_containers_score_and_their_probes_and_the_scaler_follow(tmp_path):
    node = Node(tmp_path)
    assert not node.passes("redis", "readiness")
    with node.start("redis", "--bind", "127.0.0.1"), node.start("front-door") as door:
        eventually(lambda: node.passes("redis", "readiness") and node.passes("front-door", "startup"))
        assert node.passes("front-door", "liveness")
        assert not node.passes("front-door", "readiness")
        assert not node.passes("worker", "startup")

        with node.start("worker"), Client(node.url, token="t0ken") as client, ThreadPoolExecutor() as pool:
            for probe in ("startup", "readiness", "liveness"):
                eventually(lambda probe=probe: node.passes("worker", probe), 300)
            eventually(lambda: node.passes("front-door", "readiness"))
            assert httpx.get(f"{node.url}/info", trust_env=False).status_code == 401
            assert queue_depth(node) == 0
            scoring = pool.submit(client.score_many, [slow(0.5) for _ in range(20)])
            eventually(lambda: queue_depth(node) >= 10)
            assert [result.reward for result in scoring.result()] == [1] * 20
            eventually(lambda: queue_depth(node) == 0)
        assert "has no effect" not in door.log

    os.utime(node.alive, (time.time() - 60,) * 2)
    assert [node.passes("worker", probe) for probe in ("startup", "readiness", "liveness")] == [
        False,
        False,
        True,
    ]
    os.utime(node.alive, (time.time() - 660,) * 2)
    assert not node.passes("worker", "liveness")
