"""What users wrote against a release, or stored with it. The data files here are never brought up to date."""

import enum
import inspect
import json
import math
import pickle
import pkgutil
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from gaugeblock import Result
from gaugeblock.trainers.core import Rewarder
from gaugeblock_service.settings import Settings
from gaugeblock_workers.slot import slot_for
from tests.released import surface
from tests.support.commands import gaugeblock, load_rows
from tests.support.samples import cad
from tests.support.shapes import CUBE_STEP

HERE = Path(__file__).parent
PINNED = [line.split(" ", 1) for line in (HERE / "surface.txt").read_text().splitlines()]

# Plumbing between the dispatcher and the slots, whose arguments lost their metaphors but not their order.
RENAMED = {"admission": "batch", "asker": "item", "orders": "settings", "parcel_id": "chunk_id"}
RENAMED |= {"ticket": "job", "tickets": "jobs"}
RENAMED_IN = {"gaugeblock_service.queues.base:Ticket": {"reference=None": "references=..."}}


def renamed(path, parameters):
    for old, new in (RENAMED | RENAMED_IN.get(path, {})).items():
        parameters = re.sub(rf"\b{old}\b", new, parameters)
    return parameters


def signature(text):
    return inspect.signature(eval(f"lambda {text[1:-1]}: None", vars(math).copy()))


def breaks(old, new):
    """How a call that fits `old` could fail on `new`, or mean something else."""
    places = list(new.parameters)
    for index, was in enumerate(old.parameters.values()):
        now = new.parameters.get(was.name)
        place = -1 if was.kind == was.VAR_KEYWORD else index
        if not now or (was.kind != was.KEYWORD_ONLY and (now.kind, places[place]) != (was.kind, was.name)):
            yield f"{was.name} is gone or has moved"
        elif was.default not in (was.empty, now.default):
            yield f"{was.name} has another default"
    for now in new.parameters.values():
        optional = now.default is not now.empty or now.kind in (now.VAR_POSITIONAL, now.VAR_KEYWORD)
        if now.name not in old.parameters and not optional:
            yield f"{now.name} is new and required"


def holds(now, then):
    """Whether `now` has all that `then` had, whatever has been added."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("new", ["(b, a=1)", "(a, b=2)", "(a, *, b=1)", "(a, b=1, *, c)", "(a)"])
def test_a_break_is_noticed(new):
    assert list(breaks(signature("(a, b=1)"), signature(new)))


def test_every_name_is_where_it_was_and_takes_the_same_calls():
    broken = {}
    for path, _, parameters in (entry.partition(" ") for sort, entry in PINNED if sort == "name"):
        try:
            found = pkgutil.resolve_name(path)
        except (ImportError, AttributeError) as error:
            broken[path] = repr(error)
            continue
        if parameters and not isinstance(found, enum.EnumType):  # whose signature is Python's own
            old, new = signature(renamed(path, parameters)), signature(surface.parameters(found))
            if why := list(breaks(old, new)):
                broken[path] = why
    assert broken == {}


def test_every_flag_remains():
    assert {f"flag {entry}" for sort, entry in PINNED if sort == "flag"} - set(surface.flags()) == set()


def test_every_route_and_what_it_reports_remains(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    routes = {f"{method} {path}" for path, methods in paths.items() for method in methods}
    assert routes >= {"post /score", "post /score/batch", "get /healthz", "get /readyz", "get /metrics"}

    service.score(cad())
    info = service.info()
    assert info["queued"].keys() == {"cad", "roundtrip"}
    assert info.keys() >= {"ready", "queue", "slots", "roundtrip_slots", "sandbox", "limits"}
    scorers = {"cad": ["0.4.0", "0.5.0"], "roundtrip": ["1"], "shape": ["1"]}
    assert holds(info["versions"], {"scorers": scorers})

    metrics = service.http.get("/metrics").text
    gauges = [
        f'{name}{{queue="{queue}"}}' for name in ("queue_depth", "live_slots") for queue in info["queued"]
    ]
    counters = ("results", "requests", "cache_hits", "joins", "references_prepared", "restarts", "retries")
    names = [*gauges, *(f"{name}_total" for name in counters), "wait_seconds", "run_seconds"]
    assert [name for name in names if f"\ngaugeblock_{name}" not in metrics] == []


def test_stored_settings_open():
    stored = tomllib.loads((HERE / "settings.toml").read_text())
    settings = Settings.load(HERE / "settings.toml")
    assert settings.callers == {b"first": "trainer", b"second": "unnamed"}
    assert settings.redis_url.get_secret_value() == stored.pop("redis_url")
    del stored["tokens"]
    assert holds(settings.model_dump(mode="json"), stored)


def test_stored_results_gain_what_they_only_said_in_words():
    rows = load_rows(HERE / "results.jsonl")
    results = list(map(Result.model_validate, rows))
    assert (results[0].errors, results[0].cause, rows[0]["errors"]) == ([], None, 3)
    assert [result.cause for result in results[3:7]] == ["cut_off", "kernel", "cadquery", "python"]
    assert [index for index, result in enumerate(results) if result.bad_reference] == [12]
    [thickness] = [check for check in results[1].checks if not check.passed]
    assert (thickness.measured, thickness.wanted) == ("9 mm", "6 ± 0.5")


def test_stored_results_give_the_same_report():
    report = json.loads(gaugeblock("report", HERE / "results.jsonl", "--json").stdout)
    assert holds(report, json.loads((HERE / "report.json").read_text()))


@pytest.fixture
def copied(tmp_path):
    (tmp_path / "support").mkdir()
    shutil.copy(CUBE_STEP, tmp_path / "support")
    return shutil.copytree(HERE, tmp_path / "released")


def test_stored_results_are_resumed(embedded, copied):
    done = gaugeblock(
        "score", copied / "answers.jsonl", "--out", copied / "results.jsonl", "--url", embedded.url
    )
    assert "16 row(s) were kept" in done.stderr
    assert (copied / "results.jsonl").read_bytes() == (HERE / "results.jsonl").read_bytes()


@pytest.mark.parametrize("source", ["answers.jsonl", "results.jsonl"])
def test_stored_rows_keep_their_meaning(embedded, copied, source):
    gaugeblock("score", copied / source, "--out", copied / "again.jsonl", "--url", embedded.url)
    names = ("kind", "status", "reward", "outcome", "scorer", "checks", "metrics", "measured")
    for now, then in zip(load_rows(copied / "again.jsonl"), load_rows(HERE / "results.jsonl"), strict=True):
        assert holds(now, {name: then[name] for name in names})


def test_pickles_gain_the_later_fields():
    def as_released(thing, *later):
        for name in later:
            del vars(thing)[name]
        return pickle.loads(pickle.dumps(thing))

    assert as_released(Result(status="scored", reward=1), "errors", "cause").errors == []
    assert as_released(Rewarder(), "kind").kind is None


def test_slots_answer_to_their_released_lanes():
    lanes = [slot_for(lane, "strict", []).status.lane for lane in ("cad", "roundtrip")]
    assert lanes == ["program", "text"]
