"""The design kind through every door."""

import asyncio
import json
from xml.etree import ElementTree

import httpx

from gaugeblock import AsyncClient
from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.requirements import load
from gaugeblock.trainers import verl
from gaugeblock.trainers.trl import make_reward
from tests.support.designs import DISC, NEEDS, WASHER, box, design
from tests.support.shapes import CUBE, CUBE_STEP, HALF


def test_regions_may_be_named_in_a_batch(service):
    asked = {"check": "inside", "region": "envelope"}, {"check": "filled", "region": "core"}
    items = [
        design(CUBE, *asked),
        design(HALF, *asked),
        design(CUBE, {"check": "inside", "region": "a.step"}),
    ]
    references = {"envelope": {"step": CUBE_STEP.read_text()}, "core": {"code": CUBE}}
    results = service.post("/score/batch", {"items": items, "references": references}).json()["results"]
    assert [each["reward"] for each in results] == [1, 0.5, None]
    assert results[2]["errors"][0]["field"] == "requirements.0.region"


def test_the_service_opens_no_file_of_requirements(embedded, tmp_path):
    (path := tmp_path / "needs.json").write_text(json.dumps(NEEDS))
    response = embedded.post("/score", design(WASHER) | {"requirements": str(path)})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, "requirements")


def test_both_clients_take_lists_models_and_files(client, tmp_path):
    async def ask():
        async with AsyncClient(client.url) as awaitable:
            return await awaitable.score_design(DISC, NEEDS)

    (path := tmp_path / "needs.json").write_text(json.dumps(NEEDS))
    rewards = [client.score_design(DISC, each).reward for each in (load(NEEDS), path, str(path))]
    assert [*rewards, asyncio.run(ask()).reward] == [0.25] * 4
    problems = client.check_references([path, [{"check": "wall"}]], kind="design")
    assert (problems[0], "requirements.0.min" in problems[1]) == (None, True)


def test_hooks_take_requirements_as_labels(embedded):
    labels = [NEEDS, json.dumps(NEEDS), {"kind": "design", "requirements": json.dumps(NEEDS)}]
    assert make_reward(embedded.url)(completions=[WASHER, DISC, DISC], label=labels) == [1, 0.25, 0.25]
    assert verl.compute_score("any", DISC, labels[1], url=embedded.url)["score"] == 0.25


def test_every_check_has_a_schema(embedded):
    schemas = httpx.get(f"{embedded.url}/openapi.json").json()["components"]["schemas"]
    for name, model in CHECKS.items():
        schema = schemas[model.__name__]
        assert (schema["properties"]["check"]["const"], "check" in schema["required"]) == (name, True)


def test_a_drawing_shows_the_regions_and_marks_what_failed(client):
    shaft = {"check": "keep_out", "name": "<shaft>", "region": box([-2, -2, -5], [2, 2, 5])}
    asked = [shaft, {"check": "inside", "region": {"code": DISC}}, {"check": "volume", "value": 1}]
    failing, passing = (
        " | ".join(
            ElementTree.fromstring(client.score_design(answer, needs, drawing=True).drawing).itertext()
        )
        for answer, needs in ((DISC, asked), (WASHER, asked[:2]))
    )
    assert all(
        words in failing for words in ("keep_out: <shaft>", "inside", "<shaft>: material", "volume: 628")
    )
    assert ("keep_out: <shaft>" in passing, "material" in passing) == (True, False)
