"""The part kind through every door."""

import asyncio
import json

from gaugeblock import AsyncClient, PartSubmission
from gaugeblock.trainers import verl
from gaugeblock.trainers.trl import make_reward
from tests.support.parts import BRACKET, bracket, part
from tests.support.shapes import CUBE, CUBE_STEP, HALF, unseen


def test_a_group_shares_a_named_reference_that_each_slot_prepares_once(service):
    reference = unseen("import os\nresult = cq.Solid.makeBox(10, 10, 10 + os.getpid() % 1000 / 1000)")
    items = [part(unseen(HALF)) | {"reference": "block"} for _ in range(6)]
    body = {"items": items, "references": {"block": {"code": reference}}}
    results = service.post("/score/batch", body).json()["results"]
    assert {(result["kind"], result["outcome"], result["scorer"]) for result in results} == {
        ("part", "partial", "1")
    }
    assert len({result["measured"]["reference"]["volume"] for result in results}) <= service.info()["slots"]


def test_both_clients_score_parts(client):
    async def ask():
        async with AsyncClient(client.url) as awaitable:
            return await awaitable.score_part(CUBE, CUBE_STEP, tolerance=0.01)

    typed = PartSubmission(completion=CUBE, reference=CUBE_STEP)
    assert [
        asyncio.run(ask()).reward,
        client.score_part(CUBE, CUBE_STEP).reward,
        client.score(typed).reward,
    ] == [1] * 3


def test_references_are_checked_for_this_kind(client):
    problems = client.check_references([CUBE_STEP, {"stl": ""}], kind="part")
    assert (problems[0], "use the shape kind" in problems[1]) == (None, True)


def test_a_label_is_a_shape_unless_it_or_the_hook_says_part(embedded):
    bare, answer = json.dumps({"code": BRACKET}), bracket(bore=None)
    stated = {"kind": "part", "reference": {"code": BRACKET}}
    as_shape, as_part = make_reward(embedded.url)(completions=[answer] * 2, label=[bare, stated])
    assert as_shape > 0.98 > 0.8 > as_part
    assert make_reward(embedded.url, kind="part")(completions=[answer], label=[bare]) == [as_part]
    assert verl.compute_score("any", answer, bare, url=embedded.url, kind="part")["score"] == as_part
