"""The shipped Kubernetes objects."""

from ruamel.yaml import YAML

from tests.support.samples import ROOT

DEPLOY = ROOT / "deploy"


def objects():
    files = YAML(typ="safe").load(DEPLOY / "kustomization.yaml")["resources"]
    return [each for name in files for each in YAML(typ="safe").load_all(DEPLOY / name)]


def named(kind, name):
    [found] = [each for each in objects() if (each["kind"], each["metadata"]["name"]) == (kind, name)]
    return found


def pod(name):
    return named("Deployment", name)["spec"]["template"]["spec"]


def container(name):
    [only] = pod(name)["containers"]
    return only
