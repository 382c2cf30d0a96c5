"""One slot, little patience and no cache."""

import json

import pytest

from tests.support.processes import deployment, eventually
from tests.support.samples import cad, fresh, roundtrip, slow
from tests.support.sampling import full_only

pytestmark = pytest.mark.xdist_group("pressure")


@pytest.fixture(scope="module", params=["embedded", full_only("rq")])
def deployed(request):
    with deployment(request.param, slots=1, max_wait=3, max_queued=3, exec_timeout=6, cache=False) as server:
        yield server


@pytest.fixture
def tight(deployed):
    yield deployed
    eventually(lambda: not deployed.info()["queued"]["cad"])


def until_scored(server, submission):
    return eventually(lambda: (reply := server.post("/score", submission)).is_success and reply.json())


def test_work_goes_on_past_max_wait_and_a_retry_collects_it(tight):
    submission = slow(4.5)
    late = tight.post("/score", submission)
    assert (late.status_code, late.headers["retry-after"]) == (503, "1")
    eventually(lambda: not tight.info()["queued"]["cad"])
    assert tight.score(submission)["reward"] == 1  # a second run would be too late again


def test_a_late_item_is_unavailable_and_its_neighbour_is_scored(tight):
    late, prompt = tight.batch([slow(4.5, id="late"), roundtrip("abcd")])
    assert (late["id"], late["status"], late["reward"], prompt["reward"]) == (
        "late",
        "unavailable",
        None,
        0.5,
    )


def test_a_stream_stays_open_while_the_queue_advances(tight):
    items = [slow(0.5, "") for _ in range(8)]
    lines = tight.post("/score/batch", {"items": items}, accept="application/x-ndjson").text.splitlines()
    assert [json.loads(line)["outcome"] for line in lines] == ["no_solid"] * 8


def test_a_full_queue_refuses_whole_batches_but_not_retries_or_round_trips(tight):
    queued = [slow(60), slow(1)]
    assert [result["status"] for result in tight.batch(queued)] == ["unavailable"] * 2
    full = tight.post("/score/batch", {"items": [fresh(), fresh()]})
    assert (full.status_code, full.headers["retry-after"]) == (429, "1")
    assert tight.score(roundtrip("abcdefgh"))["reward"] == 0.75
    assert tight.info()["queued"]["cad"] == 2
    assert until_scored(tight, queued[0])["detail"].startswith("the program ran for more than 6 s")


def test_without_the_cache_each_request_is_built_again(tight):
    first, second = (until_scored(tight, cad("import os\nraise Exception(os.getpid())")) for _ in range(2))
    assert first["detail"] != second["detail"]
    assert not second["cached"]


@pytest.mark.full
def test_the_fingerprint_follows_the_limits(tight, embedded):
    assert until_scored(tight, cad())["fingerprint"] != embedded.score(cad())["fingerprint"]
