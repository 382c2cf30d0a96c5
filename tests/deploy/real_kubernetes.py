"""The manifest before a real API server with no nodes. Only `make test-kubernetes` collects it."""

import contextlib
import json
import os
import re
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.deploy.manifests import DEPLOY, named, objects, pod
from tests.support.processes import Process, eventually, free_port
from tests.support.samples import ROOT

BIN = ROOT / ".venv-kubernetes/bin"
# The models drop what they do not know, so a misspelt field is one that does not come back.
KEDA = """
import json, sys
from cloudcoil.models.keda import v1alpha1
given = json.load(sys.stdin)
read = getattr(v1alpha1, given["kind"]).model_validate(given)
print(read.model_dump_json(by_alias=True, exclude_unset=True))
"""


def run(*command, given=None, **options):
    text = None if given is None else json.dumps(given)
    return subprocess.run(command, input=text, text=True, capture_output=True, **options)


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    (folder / "tokens.csv").write_text("admin-token,admin,1,system:masters\n")
    run("openssl", "genrsa", "-out", folder / "key", "2048", check=True)
    etcd = [
        *(f"--{name}-urls={store}" for name in ("listen-client", "advertise-client")),
        *(f"--{name}-urls={peer}" for name in ("listen-peer", "initial-advertise-peer")),
        f"--initial-cluster=default={peer}",
    ]
    api = [
        *(f"--etcd-servers={store}", f"--secure-port={port}", f"--cert-dir={folder}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *(f"--service-account-{name}-file={folder}/key" for name in ("key", "signing-key")),
        *(f"--service-account-issuer=https://127.0.0.1:{port}", f"--token-auth-file={folder}/tokens.csv"),
        # No controller runs, so no namespace gets its default account.
        *("--disable-admission-plugins=ServiceAccount", "--service-cluster-ip-range=10.96.0.0/24"),
    ]
    reach = [f"--server=https://127.0.0.1:{port}", "--token=admin-token", f"--cache-dir={folder}/cache"]
    reach += [f"--certificate-authority={folder}/apiserver.crt", f"--kubeconfig={os.devnull}"]

    def kubectl(*arguments, given=None):
        return run(BIN / "kubectl", *reach, *arguments, given=given)

    with contextlib.ExitStack() as stack:
        stack.enter_context(Process([BIN / "etcd", *etcd]))
        server = stack.enter_context(Process([BIN / "kube-apiserver", *api]))
        eventually(lambda: kubectl("get", "--raw=/readyz").returncode == 0 or server.popen.poll(), 300)
        applied = kubectl(
            "apply", "--validate=strict", "--warnings-as-errors", "-f", DEPLOY / "kubernetes.yaml"
        )
        assert applied.returncode == 0, applied.stderr
        yield kubectl


def test_the_server_takes_every_object_and_would_refuse_a_misspelt_field(kubectl):
    stored = kubectl("get", "-f", DEPLOY / "kubernetes.yaml", "-o", "name").stdout.split()
    assert len(stored) == len([each for each in objects() if "keda" not in each["apiVersion"]])
    worker = named("Deployment", "worker")
    worker["spec"]["template"]["spec"]["containers"][0]["readynessProbe"] = {}
    assert "readynessProbe" in kubectl("apply", "--validate=strict", "-f", "-", given=worker).stderr


@pytest.mark.parametrize("name", ["front-door", "worker", "redis"])
def test_each_pod_meets_the_restricted_standard_which_is_enforced(kubectl, name):
    def created(spec):
        given = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        return kubectl("create", "--dry-run=server", "-n", "gaugeblock", "-f", "-", given=given)

    assert created(pod(name)).stderr == ""
    assert "violates PodSecurity" in created(pod(name) | {"securityContext": {}}).stderr


def test_every_selector_picks_a_deployment_s_pods():
    pods = [
        each["spec"]["template"]["metadata"]["labels"] for each in objects() if each["kind"] == "Deployment"
    ]
    for each in objects():
        if selector := each.get("spec", {}).get("selector") or each.get("spec", {}).get("podSelector"):
            assert selector.get("matchLabels", selector) in pods
    assert named("Deployment", named("ScaledObject", "worker")["spec"]["scaleTargetRef"]["name"])


def test_kustomize_names_the_image_in_both_deployments():
    built = run(BIN / "kubectl", "kustomize", DEPLOY, check=True).stdout
    assert len(list(YAML(typ="safe").load_all(built))) == len(objects())
    assert sorted(re.findall(r"image: (\S+)", built)) == [
        "redis:7",
        *["registry.example.com/gaugeblock:latest"] * 2,
    ]


@pytest.mark.parametrize(
    ("kind", "name"), [("ScaledObject", "worker"), ("TriggerAuthentication", "gaugeblock")]
)
def test_the_autoscaler_fits_keda_s_schema(kind, name):
    def fits(given):
        checked = run(BIN.parent / "keda/bin/python", "-c", KEDA, given=given)
        print(checked.stderr)
        return checked.returncode == 0 and json.loads(checked.stdout) == given

    assert fits(named(kind, name))
    misspelt = named(kind, name)
    misspelt["spec"]["maxReplicas"] = 3
    assert not fits(misspelt)
