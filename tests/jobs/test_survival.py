"""Real front doors and workers die under a job."""

import signal

import pytest

from gaugeblock import Client, NoRoom, UnknownJob
from tests.support.processes import Server, deployment, eventually
from tests.support.samples import RIGHT, TOO_THICK, fresh, roundtrip, slow
from tests.support.sampling import full_only, sized
from tests.workers.test_our_faults import BREPS, breakable


@pytest.mark.parametrize("ending", [signal.SIGKILL, full_only(signal.SIGTERM)], ids=["kill", "term"])
def test_a_job_outlives_its_front_door(rq, ending):
    # The other front door has no tokens, and its one caller has this name.
    env = {"GAUGEBLOCK_TOKENS": "anonymous:mine,other:theirs"}
    items = [roundtrip("abcd"), *(slow(0.2, code) for code in [RIGHT, TOO_THICK] * sized(3, 20))]
    with Server(env=env, redis_url=rq.redis.url, job_storage_mb=1).wait_for() as door:
        mine, elsewhere = Client(door.url, token="mine"), Client(rq.url)
        job = mine.submit_job(items, idempotency_key=f"run-{ending}")
        with pytest.raises(UnknownJob):
            Client(door.url, token="theirs").cancel_job(job)
        with pytest.raises(NoRoom, match="job_storage_mb"):
            mine.submit_job([{}] * 250)
        eventually(lambda: elsewhere.job(job).done)
        door.stop(ending)
        assert "Traceback" not in door.log
    first = next(elsewhere.stream_job(job))
    assert elsewhere.submit_job(items, idempotency_key=f"run-{ending}").state == "running"
    if sized(True, False):  # the quick run does not sit out the lease
        rq.redis.connection.zadd("gaugeblock-jobs:leases", {job.id: 0}, xx=True)
    assert [result.reward for result in elsewhere.job_results(job)] == [0.5, *[1, 0.8889] * sized(3, 20)]
    streamed = list(elsewhere.stream_job(job))
    assert (streamed[0], len(streamed)) == (first, len(items))


@pytest.mark.full
def test_a_job_waits_out_the_death_of_each_part_in_turn():
    with deployment("rq", 1) as door, Client(door.url) as client:
        job = client.submit_job(slow(0.3) for _ in range(40))
        for part in (door.worker, door.redis, door):
            before = client.job(job).done
            eventually(lambda done=before: client.job(job).done > done)
            assert client.job(job).state == "running"
            part.stop(signal.SIGKILL)
            if part is door.worker:
                door.wait_for("/readyz", 503)
            part.start()
        assert [result.reward for result in client.job_results(job)] == [1] * 40


@pytest.mark.full
def test_a_broken_library_only_delays_a_job(tmp_path):
    with Server(env=breakable(tmp_path, *BREPS), slots=1).wait_for() as server, Client(server.url) as client:
        (tmp_path / "broken").touch()
        job = client.submit_job([fresh()])
        eventually(lambda: server.events("a slot cannot restart"), 300)
        assert client.job(job).done == 0
        (tmp_path / "broken").unlink()
        assert client.job_results(job)[0].reward == 1
