"""A variable that is set either has its effect, or gets a warning."""

import re

import pytest

from gaugeblock_service import variables
from gaugeblock_service.settings import PREFIX, Settings
from tests.support.commands import gaugeblock, words, write_rows
from tests.support.processes import Server, Worker, eventually
from tests.support.samples import ROOT, roundtrip

# For Services named gaugeblock and gaugeblock-redis.
KUBERNETES = {
    "GAUGEBLOCK_PORT": "tcp://127.0.0.1:8000",
    "GAUGEBLOCK_PORT_8000_TCP": "tcp://127.0.0.1:8000",
    "GAUGEBLOCK_PORT_8000_TCP_ADDR": "127.0.0.1",
    "GAUGEBLOCK_SERVICE_HOST": "127.0.0.1",
    "GAUGEBLOCK_SERVICE_PORT_HTTP": "8000",
    "GAUGEBLOCK_REDIS_PORT": "tcp://127.0.0.1:6379",
    "GAUGEBLOCK_REDIS_SERVICE_PORT": "6379",
}
SERVING = {*Settings.model_fields, *variables.SLOTS}


@pytest.fixture
def warnings(monkeypatch):
    def given(environment, used=SERVING, **flags):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return list(variables.without_effect(Settings.load(**flags), used, "it is for another"))

    return given


@pytest.mark.parametrize(
    ("name", "flags", "why"),
    [
        ("GAUGEBLOCK_TOKEN", {}, "GAUGEBLOCK_TOKENS. This service has none, so it is open to all"),
        ("GAUGEBLOCK_MAX_WIAT", {}, "Did you mean GAUGEBLOCK_MAX_WAIT?"),
        ("GAUGEBLOCK_URL", {}, "--url"),
        ("GAUGEBLOCK_ALLOCATOR", {}, "its only value is system"),
        ("gaugeblock_allocator", {}, "spelled GAUGEBLOCK_ALLOCATOR"),
        ("GAUGEBLOCK_HOST", {"host": "localhost"}, "--host overrules it"),
        ("GAUGEBLOCK_CONFIG", {}, "--config overrules it"),
    ],
)
def test_the_reason_is_given_and_the_value_is_not(warnings, name, flags, why):
    [warning] = warnings({name: "hunter2"}, **flags)
    assert warning.startswith(f"{name} has no effect")
    assert why in warning
    assert "hunter2" not in warning


def test_one_that_works_or_is_empty_gets_none(warnings):
    working = {"GAUGEBLOCK_ALLOCATOR": "system", "gaugeblock_slots": "1", "GAUGEBLOCK_TOKEN": ""}
    assert warnings(working) == []
    assert len(warnings(working, used={"token"})) == 2


def test_what_kubernetes_sets_stops_nothing(warnings, tmp_path):
    assert warnings(KUBERNETES, used=variables.SLOTS) == []
    [warning] = warnings(KUBERNETES)
    assert warning.startswith("GAUGEBLOCK_PORT has no effect")
    (config := tmp_path / "service.toml").write_text("port = 9")
    assert (Settings.load().port, Settings().port, Settings.load(config).port) == (8000, 8000, 9)


def test_a_command_that_scores_elsewhere_says_that_its_own_limits_do_not_count(
    embedded, tmp_path, monkeypatch
):
    monkeypatch.setenv("GAUGEBLOCK_EXEC_TIMEOUT", "1")
    done = gaugeblock("score", write_rows(tmp_path / "answers.jsonl", [roundtrip()]), "--url", embedded.url)
    assert done.exit_code == 0
    assert "GAUGEBLOCK_EXEC_TIMEOUT has no effect: with --url" in words(done.stderr)


@pytest.mark.full
def test_serve_and_worker_start_in_a_pod_and_warn(rq):
    env = {**KUBERNETES, "GAUGEBLOCK_TOKEN": "hunter2", "GAUGEBLOCK_ALLOCATOR": "system"}
    with Server(env=env, redis_url=rq.redis.url).wait_for() as door:
        assert "so it is open to all" in door.log
        assert "GAUGEBLOCK_ALLOCATOR has no effect: it is for `worker`" in door.log
    with Worker(rq.redis.url.replace("/0", "/1"), 1, env) as worker:
        eventually(lambda: worker.events("worker ready"))
        assert re.findall(r"(\w+) has no effect", worker.log) == ["GAUGEBLOCK_TOKEN"]


def test_every_variable_in_the_source_is_known_and_documented():
    files = [
        file for top in ("client", "workers", "evaluation", "service") for file in (ROOT / top).rglob("*.py")
    ]
    named = {
        name.lower() for file in files for name in re.findall(rf"{PREFIX}([A-Z_]+)", file.read_text("utf-8"))
    }
    assert "allocator" in named
    assert named <= variables.KNOWN
    page = (ROOT / "docs/configuration.md").read_text("utf-8")
    assert not [
        name for name in variables.KNOWN if f"`{name}`" not in page and PREFIX + name.upper() not in page
    ]
