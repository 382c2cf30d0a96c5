"""Tokens, logs and metrics."""

import pytest

from gaugeblock import Client, Unauthorized
from tests.support.processes import Server, eventually
from tests.support.samples import fresh, roundtrip

SECRETS = ("first-canary", "second-canary", "redis-password-canary")


@pytest.fixture(scope="module")
def guarded(rq):
    env = {"GAUGEBLOCK_TOKENS": "trainer:first-canary,second-canary"}
    with Server(env=env, redis_url=rq.redis.url, log_level="debug").wait_for() as server:
        yield server


@pytest.mark.parametrize("route", ["/healthz", "/readyz", "/docs", "/openapi.json"])
def test_health_and_docs_need_no_token(guarded, route):
    assert guarded.http.get(route).status_code == 200


@pytest.mark.parametrize("route", ["/score", "/score/batch", "/info", "/metrics", "/healthz/%2e%2e/info"])
@pytest.mark.parametrize("offered", [b"", b"Bearer", b"Bearer first", b"Basic first-canary", b"Bearer \xff"])
def test_everything_else_does(guarded, route, offered):
    response = guarded.http.request(
        "POST" if "score" in route else "GET", route, headers={"authorization": offered}
    )
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert response.headers["content-type"] == "application/problem+json"


def test_the_client_sends_its_token_or_says_that_it_needs_one(guarded, monkeypatch):
    with pytest.raises(Unauthorized, match="GAUGEBLOCK_TOKEN"):
        Client(guarded.url).score_many([roundtrip()])
    monkeypatch.setenv("GAUGEBLOCK_TOKEN", "second-canary\n")
    assert Client(guarded.url).score(roundtrip("abcd")).reward == 0.5


def test_requests_are_logged_and_counted_by_caller_and_no_secret_shows(guarded, monkeypatch):
    monkeypatch.setitem(guarded.http.headers, "authorization", "Bearer first-canary")
    submission = fresh()
    guarded.score(submission)
    response = guarded.post("/score", submission, **{"x-request-id": "step-7"})
    assert response.headers["x-request-id"] == "step-7"
    [line] = eventually(lambda: [e for e in guarded.events("request") if e["request_id"] == "step-7"])
    assert line.items() >= {"route": "/score", "status": 200, "caller": "trainer"}.items()

    assert guarded.metric('results_total{caller="trainer",kind="cad",outcome="pass",status="scored"}') == 2
    assert guarded.metric("cache_hits_total") == guarded.metric('run_seconds_count{kind="cad"}') == 1
    assert guarded.metric('wait_seconds_count{kind="cad"}') == 1
    assert guarded.metric('live_slots{queue="cad"}') == 2

    odd = guarded.http.get("/first-canary?token=second-canary", headers={"x-request-id": "a b\tc"})
    assert odd.headers["x-request-id"].isalnum()
    shown = guarded.log + guarded.http.get("/info").text + guarded.http.get("/metrics").text
    assert not [secret for secret in SECRETS if secret in shown]
