"""The page's routes, on real servers."""

import re
import signal

import pytest

from gaugeblock_service.page import paths
from tests.support.designs import WASHER, design
from tests.support.lab import Caller
from tests.support.parts import BRACKET, bracket, part
from tests.support.processes import Server, deployment, eventually
from tests.support.samples import RIGHT, TOO_THICK, cad, fresh, roundtrip, slow


def test_the_files_need_no_token_and_come_under_the_policy(doors):
    for path in paths.FILES:
        response = doors[0].http.get(path)
        assert response.status_code == 200
        policy = dict(rule.split(" ", 1) for rule in response.headers["content-security-policy"].split("; "))
        assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
        assert set(" ".join(policy.values()).split()) == {"'none'", "'self'", "'script'", "data:"}
        assert set(re.findall(r"\w+://[^/]+", response.text)) <= {"http://www.w3.org"}  # SVG's namespace
        assert doors[0].http.get(path, headers={"if-none-match": response.headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", sorted(paths.ALL - paths.OPEN))
def test_all_that_holds_data_needs_a_token(doors, path):
    assert {doors[0].http.request(method, path).status_code for method in ("GET", "POST")} == {401}


def test_any_front_door_shows_what_all_of_them_scored(caller, doors):
    there = caller.at(doors[1])
    [_, thick] = caller.batch(cad(id="right"), cad(TOO_THICK, id="thick"))
    there.batch(cad(id="again"), roundtrip("abcd", id="text"), {"kind": "cad", "id": "empty"})
    for asking, window in ((caller, "5m"), (there, "1h"), (there, "24h")):
        counts, rewards = asking.charted(5, window)
        once = [("cad", "partial"), ("roundtrip", "compressed"), ("cad", "invalid")]
        assert counts == {("cad", "pass"): 2, **dict.fromkeys(once, 1)}
        assert rewards["cad", "partial"] == pytest.approx(thick["reward"], abs=1e-4)
        assert asking.answers(5).keys() == {"right", "thick", "again", "text", "empty"}
    for listed in there.answers(5).values():
        assert there.get("/page/answer", key=listed["key"])["result"]["id"] == listed["id"]


def test_slot_time_is_charted_for_the_caller_that_used_it(caller, stranger):
    caller.batch(slow(0.3))

    def slots(whose):
        return caller.get("/page/live")["history"]["load"].get(whose.name, {}).get("slots", ())

    eventually(lambda: any(slots(caller)))
    assert not any(slots(stranger))


def test_an_answer_is_its_callers_alone(caller, stranger):
    caller.batch(fresh(f"{RIGHT}  # private-canary", id="private-canary"))
    key = caller.answers(1)["private-canary"]["key"]
    assert "private-canary" in caller.get("/page/answer", key=key)["program"]
    assert stranger.get("/page/answers")["answers"] == []
    assert stranger.ask("GET", "/page/answer", key=key).status_code == 404
    assert stranger.ask("POST", "/page/drawing", key=key).status_code == 404
    assert "private-canary" not in stranger.ask("GET", "/page/live").text


def test_a_kept_answer_is_drawn_by_another_front_door_and_looking_is_not_counted(caller, doors):
    wrong = {**part(bracket(boss=None), id="part"), "reference": "bracket"}
    items = wrong, design(WASHER, id="design"), cad("(", id="broken")
    scored = caller.batch(*items, references={"bracket": {"code": BRACKET}})
    there = caller.at(doors[1])
    keys = {name: answer["key"] for name, answer in there.answers(3).items()}
    for first in scored[:2]:
        again = there.ask("POST", "/page/drawing", key=keys[first["id"]]).json()
        assert (again["reward"], again["checks"]) == (first["reward"], first["checks"])
        assert "<svg" in again["drawing"]
    refusal = there.ask("POST", "/page/drawing", key=keys["broken"])
    assert (refusal.status_code, refusal.json()["detail"]) == (409, "no part was built")
    assert there.ask("POST", "/page/score", cad()).json()["reward"] == 1

    there.batch(roundtrip(id="last"))
    assert there.answers(4).keys() == {*keys, "last"}
    assert there.charted(4)[0].total() == 4


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("YAML", "\ufeff- {check: holes, diameter: 6, count: 1}\r\n"),
        ("JSON", '{"requirements": [{"check": "holes", "diameter": 6, "count": 1}]}'),
        ("TOML", '[[requirements]]\ncheck = "holes"\ndiameter = 6\ncount = 1'),
    ],
)
def test_requirements_are_read_as_from_a_file(doors, language, text):
    body = {"text": text, "language": language}
    response = Caller("team0", doors[0]).ask("POST", "/page/requirements", body)
    assert response.json() == [{"check": "holes", "diameter": 6, "count": 1}]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"text": "- {check: holes, diameter:6}", "language": "YAML"}, "put a space after each colon"),
        ({"text": "- {check: keep_out, region: bolt.step}", "language": "YAML"}, "cannot open 'bolt.step'"),
        ({"text": "#" * 70_000, "language": "YAML"}, "at most 64,000 characters"),
        ({"text": "[]", "language": ["JSON"]}, "one of YAML, JSON, TOML"),
        ([], "give a text"),
    ],
)
def test_requirements_that_cannot_be_read_are_refused_with_the_cause(doors, body, words):
    response = Caller("team0", doors[0]).ask("POST", "/page/requirements", body)
    assert response.status_code == 422
    assert words in response.json()["detail"]


def test_the_embedded_queue_has_the_page_too(embedded):
    anyone = Caller("anonymous", embedded)
    anyone.batch(roundtrip("abcd", id="on-the-page"))
    eventually(lambda: "on-the-page" in anyone.answers(1))
    live = anyone.get("/page/live")
    assert (live["you"], live["shared"], live["queues"]["program"]["slots"]) == ("anonymous", False, 2)


def test_answers_or_the_whole_page_can_be_turned_off(rq):
    options = {"redis_url": rq.redis.url, "env": {"GAUGEBLOCK_TOKENS": "shy:shy-secret"}}
    with Server(recent_answers=0, **options) as forgetful, Server(page=False, **options) as bare:
        shy = Caller("shy", bare.wait_for())
        shy.batch(roundtrip("abcd"))
        assert {shy.ask("GET", path).status_code for path in paths.ALL} == {404}

        shy = shy.at(forgetful.wait_for())
        shy.batch(cad())
        assert shy.charted(1)[0] == {("cad", "pass"): 1}
        assert shy.get("/page/answers") == {"most": 0, "answers": []}
    assert not rq.redis.connection.keys("*shelf*shy*")


@pytest.mark.full
def test_while_redis_hangs_the_page_says_so_and_afterwards_it_has_its_figures():
    with deployment("rq", slots=1) as server:
        anyone = Caller("anonymous", server)
        anyone.batch(cad(id="before"))
        anyone.answers(1)
        server.redis.popen.send_signal(signal.SIGSTOP)
        live = eventually(lambda: (live := anyone.get("/page/live"))["trouble"] and live)
        assert "Redis" in live["trouble"]
        assert live["history"] is None
        assert anyone.ask("GET", "/page/answers").status_code == 503
        assert anyone.batch(fresh())[0]["status"] == "unavailable"

        server.redis.popen.send_signal(signal.SIGCONT)
        eventually(lambda: anyone.get("/page/live")["history"])
        assert anyone.charted(2)[0] == {("cad", "pass"): 1, ("cad", "unavailable"): 1}
        assert "before" in anyone.answers(1)
        assert "Traceback" not in server.log
