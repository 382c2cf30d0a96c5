"""What every queue must do, seen from outside."""

import json
import math

import pytest

from tests.support.processes import eventually
from tests.support.samples import RIGHT, SPEC, TOO_THICK, cad, fresh, roundtrip, slow

NDJSON = {"content-type": "application/json", "accept": "application/x-ndjson"}


def test_a_result_has_the_documented_shape(service):
    result = service.score(fresh(TOO_THICK, id="a", metadata={"step": [1, None]}))
    wanted = {"id": "a", "kind": "cad", "status": "scored", "reward": 0.8889, "outcome": "partial"}
    wanted |= {"scorer": "0.4.0", "detail": "R3:thickness is 9 mm, wanted 6 ± 0.5", "cached": False}
    assert result.items() >= (wanted | {"metadata": {"step": [1, None]}}).items()
    assert len(result["checks"]) == 14
    thickness = {"name": "R3:thickness", "passed": False, "detail": "9 mm, wanted 6 ± 0.5"}
    assert thickness | {"measured": "9 mm", "wanted": "6 ± 0.5"} in result["checks"]
    assert result["measured"]["size"] == [80, 60, 9]
    assert result["measured"]["volume"] == pytest.approx(9 * (4800 - math.pi * 6.5**2))
    assert result["measured"]["holes"][-1].items() >= {"x": 30, "y": 20, "diameter": 6.5}.items()
    assert len(result["fingerprint"]) == 12
    assert result["timing"]["run_ms"] > 0 <= result["timing"]["queued_ms"]


@pytest.mark.parametrize(
    "spec", [SPEC, {**SPEC, "id": "mine", "hole_count": 4.0}, json.dumps(SPEC), "plate-01", " plate-01\n"]
)
def test_every_form_of_a_spec(service, spec):
    assert service.score(cad(spec=spec))["reward"] == 1


def test_binary_pays_only_a_pass_and_still_logs_the_share(service):
    partial, right = service.batch([cad(TOO_THICK, reward="binary"), cad(reward="binary")])
    assert (partial["reward"], partial["metrics"]["spec_reward"], right["reward"]) == (0, 0.8889, 1)


def test_any_model_text_is_scored_with_the_same_metrics(service):
    replies = [
        (None, "no_code"),
        ([], "no_code"),
        ("```python\nresult = cq.", "no_code"),
        ("a\x00b", "syntax_error"),
        ("a = '\ud800'", "syntax_error"),
        ("#" * (2**20 + 1), "too_large"),
        ("#" + "é" * 2**19, "too_large"),
        (RIGHT.ljust(2**20, "#"), "pass"),
        ("x = '" + '[{,\\"' * 200_000 + "'", "no_solid"),
        ("result = cq.Workplane().box(1, 1, 1)", "gated"),
        ([{"role": "user", "content": "```\nboom\n```"}, {"role": "assistant", "content": RIGHT}], "pass"),
    ]
    results = service.batch([cad(reply) for reply, _ in replies])
    assert [result["outcome"] for result in results] == [outcome for _, outcome in replies]
    assert len({(tuple(result["metrics"]), result["fingerprint"]) for result in results}) == 1
    assert all(math.isfinite(value) for result in results for value in result["metrics"].values())


def test_a_round_trip_carries_any_text(service):
    text = " \t\r\n\x00\ud800\u2028é😀"
    result = service.score(roundtrip(text, id="\ud800", metadata={"\ud800": text}))
    assert (result["reward"], result["scorer"], result["outcome"]) == (1 - 2 / 17, "1", "compressed")
    assert (result["id"], result["metadata"]) == ("\ud800", {"\ud800": text})


def test_one_bad_item_costs_only_itself(service):
    crash = "import ctypes\nctypes.string_at(0)"
    items = [cad(), 7, cad(spec="nope", id="x"), cad(crash), {"kind": "poem"}, roundtrip("abcd"), fresh()]
    results = service.batch(items)
    assert [(result["status"], result["reward"]) for result in results] == [
        *[("scored", 1), ("invalid", None), ("invalid", None), ("scored", 0)],
        *[("invalid", None), ("scored", 0.5), ("scored", 1)],
    ]
    assert (results[2]["id"], results[2]["detail"][:5]) == ("x", "spec:")


def test_a_stream_gives_each_result_as_it_finishes(service):
    body = json.dumps({"items": [slow(1.5), roundtrip("abcd"), {}]})
    with service.http.stream("POST", "/score/batch", content=body, headers=NDJSON) as response:
        assert response.headers["content-type"] == "application/x-ndjson"
        lines = [json.loads(line) for line in response.iter_lines()]
    assert lines[-1]["index"] == 0
    assert {line["index"]: line["reward"] for line in lines} == {0: 1, 1: 0.5, 2: None}


def test_equal_submissions_share_one_build_and_are_then_reused(service):
    # The message shows which process ran it.
    code = fresh("import os\nraise Exception(os.getpid())")["completion"]
    together = service.batch([cad(code), cad(f"Sure:\n```python\n{code}\n```", spec=SPEC, id="b")])
    later, other_scorer = service.score(cad(code)), service.score(cad(code, scorer="0.5.0"))
    assert together[0]["detail"] == together[1]["detail"] == later["detail"] != other_scorer["detail"]
    assert [r["cached"] for r in (*together, later, other_scorer)] == [False, False, True, False]
    assert (together[1]["id"], later["id"]) == ("b", None)


def test_a_verdict_is_not_reused_for_another_spec(service):
    assert [r["outcome"] for r in service.batch([cad(), cad(spec="plate-02")])] == ["pass", "partial"]


def test_the_fingerprint_follows_each_front_doors_limits(rq, impatient):
    assert impatient.score(cad())["fingerprint"] != rq.score(cad())["fingerprint"]


def test_health_and_info(service):
    assert service.http.get("/healthz").status_code == service.http.get("/readyz").status_code == 200
    info = service.info()
    assert info["versions"]["scorers"].items() >= {"cad": ["0.4.0", "0.5.0"], "roundtrip": ["1"]}.items()
    assert info["versions"]["cadquery"].startswith("2.8")
    assert info["sandbox"] == dict.fromkeys(
        ["rlimits", "privileges", "landlock", "seccomp", "accounting"], True
    )
    assert (info["slots"], info["limits"]["exec_timeout"]) == (2, 10)


def test_the_documented_examples_work(service):
    assert "swagger" in service.http.get("/docs").text
    paths = service.http.get("/openapi.json").json()["paths"]
    for route in ("/score", "/score/batch"):
        examples = paths[route]["post"]["requestBody"]["content"]["application/json"]["examples"]
        answers = [service.post(route, example["value"]).json() for example in examples.values()]
        rewards = [result["reward"] for answer in answers for result in answer.get("results", [answer])]
        assert rewards
        assert min(rewards) > 0.4  # the part's hole is too wide, on purpose


def test_plain_programs_are_reused_and_the_service_says_so(service):
    before = service.metric('reuse_total{what="ran"}')
    assert service.score(fresh())["reward"] == 1
    eventually(lambda: service.metric('reuse_total{what="ran"}') > before)
    assert service.info()["reuse"]["slots"] == service.info()["slots"]
    assert "one caller" in service.info()["reuse"]["shared"]
