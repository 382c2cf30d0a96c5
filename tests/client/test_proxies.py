"""A proxy's own answer says nothing about a submission."""

import httpx
import pytest

from gaugeblock import Client, GaugeblockError, InvalidSubmission, UnknownJob
from tests.support.clients import with_each_client
from tests.support.proxies import proxy
from tests.support.samples import roundtrip

GROUP = [roundtrip(f"{number:08}") for number in range(64)]
PAGE = "<html><h1>400 Bad Request</h1>The plain HTTP request was sent to HTTPS port\x1b[2J</html>"
REFUSALS = {
    "a page": httpx.Response(400, text=PAGE),
    "nothing": httpx.Response(400),
    "JSON": httpx.Response(400, json={"detail": "blocked"}),
    "a problem": httpx.Response(400, json={"type": "about:blank", "status": 400, "detail": "blocked"}),
    "fields": httpx.Response(
        422, json={"status": 422, "detail": "no", "errors": [{"field": "a", "message": ""}]}
    ),
    "no route": httpx.Response(404, json={"status": 404, "detail": "no route"}),
    "a login": httpx.Response(200, text="<html>Sign in</html>"),
    "a redirect": httpx.Response(302),
}


@pytest.mark.parametrize("refusal", REFUSALS.values(), ids=REFUSALS)
def test_its_refusal_blames_no_submission_and_is_not_retried(refusal):
    with proxy(None, lambda *_: refusal) as front, Client(front.url) as client:
        calls = [(client.score_many, GROUP), (client.score, GROUP[0]), (client.submit_job, GROUP)]
        for method, argument in [*calls, (client.job, "0" * 32)]:
            with pytest.raises(GaugeblockError) as caught:
                method(argument)
            assert not isinstance(caught.value, InvalidSubmission | UnknownJob)
        assert front.requests == 4


@with_each_client
def test_its_words_are_quoted_as_text(connect):
    with proxy(None, lambda *_: REFUSALS["a page"]) as front, pytest.raises(GaugeblockError) as caught:
        connect(front.url).score_many(GROUP)
    assert all(words in str(caught.value) for words in ("HTTP 400", "sent to HTTPS port", "proxy"))
    assert str(caught.value).isprintable()


def test_its_body_limit_costs_only_the_item_that_is_too_large_alone(embedded):
    def limited(body, forward):
        return httpx.Response(413, text="<h1>Too large</h1>") if len(body) > 3000 else forward()

    with proxy(embedded.url, limited) as front:
        *good, large = Client(front.url).score_many([*GROUP, roundtrip("x" * 3000)])
    assert [result.reward for result in good] == [0.75] * 64
    assert large.status == "unavailable"
    assert "raise its limit" in large.detail


def test_the_services_own_refusal_still_counts_behind_it(embedded):
    with proxy(embedded.url) as front, pytest.raises(InvalidSubmission, match="original"):
        Client(front.url).score(roundtrip(""))


def test_a_job_whose_answer_it_lost_is_not_started_twice(embedded):
    ids = []

    def lossy(body, forward):
        ids.append((response := forward()).json()["id"])
        return httpx.Response(502) if len(ids) == 1 else response

    with proxy(embedded.url, lossy) as front:
        job = Client(front.url).submit_job(GROUP)
    assert ids == [job.id] * 2
