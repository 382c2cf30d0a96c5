"""A service that would hold a request for longer than its client waits."""

import asyncio

import pytest

from gaugeblock import AsyncClient, Client, calls
from tests.support.samples import slow

# The default max_wait is far above the client's patience here, as a raised one is above the real timeout.
CLIENTS = {
    "blocking": lambda url, batch: Client(url, deadline=4).score_many(batch),
    "async": lambda url, batch: asyncio.run(AsyncClient(url, deadline=4).score_many(batch)),
}


@pytest.mark.full
@pytest.mark.parametrize("score_many", CLIENTS.values(), ids=CLIENTS)
def test_a_batch_that_outlasts_the_deadline_comes_back_whole(embedded, score_many):
    assert [result.reward for result in score_many(embedded.url, [slow(0.5) for _ in range(24)])] == [1] * 24


@pytest.mark.parametrize(("deadline", "wait"), [(3600, 100), (31, 25), (0.1, 1)])
def test_a_client_asks_for_an_answer_before_it_would_hang_up(deadline, wait):
    assert calls.BatchCall([slow(1)], deadline).headers == {"prefer": f"wait={wait}"}


def test_the_service_answers_when_it_is_asked_to(service):
    response = service.post("/score/batch", {"items": [slow(0.3)]}, prefer="respond-async, wait=0")
    assert "not scored within 0 s" in response.json()["results"][0]["detail"]
