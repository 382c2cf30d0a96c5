"""How references travel, on every queue."""

import asyncio
import json

import pytest

from gaugeblock import AsyncClient, Client, Reference, ShapeSubmission
from gaugeblock.calls import BatchCall
from tests.support.processes import eventually
from tests.support.samples import slow
from tests.support.shapes import CUBE, CUBE_STEP, HALF, shape, unseen


def naming(name, completion=HALF):
    return shape(completion) | {"reference": name}


def test_a_result_has_the_documented_shape(service):
    result = service.score(shape(HALF, {"step": CUBE_STEP.read_text()}, id="a", scorer="1"))
    wanted = {"id": "a", "kind": "shape", "reward": 0.5, "outcome": "partial", "scorer": "1"}
    assert result.items() >= (wanted | {"detail": "iou is 0.5, wanted 0.99 or more"}).items()
    assert [check["passed"] for check in result["checks"]] == [False, True, True]
    assert result["measured"]["answer"]["size"] == [10, 10, 5]


def test_a_batch_names_its_references(service):
    references = {"cube": {"code": CUBE}, "broken": {"step": "hello"}, "two": {"step": "", "code": ""}}
    items = [*map(naming, references), naming(str(CUBE_STEP)), shape()]
    results = service.post("/score/batch", {"items": items, "references": references}).json()["results"]
    assert [result["reward"] for result in results] == [0.5, None, None, None, 1]
    assert all(result["detail"].startswith("reference: ") for result in results[1:4])
    assert service.post("/score/batch", {"items": [], "references": []}).status_code == 422


@pytest.mark.parametrize("submission", [shape(None, "1 / 0"), naming("cube"), naming(None)])
def test_a_bad_reference_alone_is_a_422(service, submission):
    response = service.post("/score", submission)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, "reference")


def test_a_slot_prepares_a_reference_once_for_a_group(service):
    before = service.metric("references_prepared_total")
    with Client(service.url) as client:
        # Never the same twice, so each preparation gives a reward of its own.
        reference = unseen("import os\nresult = cq.Solid.makeBox(10, 10, 10 + os.getpid() % 1000 / 100)")
        rewards = {
            result.reward for result in client.score_many(shape(unseen(HALF), reference) for _ in range(8))
        }
    assert None not in rewards
    assert len(rewards) <= service.info()["slots"]
    assert eventually(lambda: service.metric("references_prepared_total") > before)


def test_a_large_reference_is_sent_and_kept_once(rq):
    large = Reference(step=CUBE_STEP.read_text().replace("DATA;", "DATA;" + f"\n/* {'x' * 99} */" * 140_000))
    group = [ShapeSubmission(completion=answer, reference=large) for answer in [HALF] * 299 + ["😀" * 2**20]]
    body = json.loads(BatchCall(group, 1).body())
    assert (len(body["items"]), len(body["references"])) == (300, 1)
    with Client(rq.url) as client:
        assert [result.reward for result in client.score_many(group)] == [0.5] * 299 + [0]
    assert 0 < rq.redis.connection.ttl(rq.redis.connection.keys(f"*:reference:{large.digest}")[0]) <= 60


def test_a_reference_that_redis_lost_is_sent_again(rq):
    reference = Reference(code=unseen(CUBE))

    async def lose_it_while_it_waits():
        async with AsyncClient(rq.url) as client:
            scoring = asyncio.ensure_future(client.score_many([slow(1), slow(1), shape(HALF, reference)]))
            while not scoring.done() and not rq.worker.events("dropped a job whose reference is gone"):
                for key in rq.redis.connection.keys(f"*:reference:{reference.digest}"):
                    rq.redis.connection.delete(key)
                await asyncio.sleep(0.02)
            return await scoring

    assert asyncio.run(lose_it_while_it_waits())[-1].reward == 0.5
    assert rq.worker.events("dropped a job whose reference is gone")


def test_a_data_sets_references_are_checked_before_a_run(client):
    references = [
        CUBE_STEP,
        str(CUBE_STEP),
        {"code": "result = 1"},
        "missing.stl",
        json.dumps({"code": CUBE}),
    ]
    problems = client.check_references(references)
    assert [problem is None for problem in problems] == [True, True, False, False, True]
    assert "no part in `result`" in problems[2]
    assert client.check_references(str(CUBE_STEP)) == [None]
    assert asyncio.run(AsyncClient(client.url).check_references(references)) == problems
