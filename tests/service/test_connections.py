"""Offers to upgrade, readers that stall, and streams that are open when the service stops."""

import asyncio
import contextlib
import http.client
import json
import socket

import pytest
from fastapi import Request

from gaugeblock_service.api.bodies import BodyReader
from gaugeblock_service.api.problems import Problem
from gaugeblock_service.settings import Settings
from tests.support.processes import Server, eventually
from tests.support.samples import roundtrip, slow
from tests.support.sampling import full_only

NDJSON = {"Content-Type": "application/json", "Accept": "application/x-ndjson"}
BODY = json.dumps(roundtrip("abcd")).encode()
SIZED = b"Content-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(BODY), BODY)
H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQAAP__\r\n"


def address(server):
    return "127.0.0.1", int(server.url.rpartition(":")[2])


@pytest.mark.parametrize("offer", [H2C, b"Connection: upgrade\r\nUpgrade: websocket\r\n"], ids=["h2c", "ws"])
@pytest.mark.parametrize("rest", [SIZED, CHUNKED], ids=["sized", "chunked"])
@pytest.mark.parametrize("piece", [1, 1000], ids=["byte by byte", "whole"])
def test_a_request_that_offers_an_upgrade_keeps_its_body_and_its_connection(embedded, offer, rest, piece):
    request = b"POST /score HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n" + offer + rest
    with socket.create_connection(address(embedded), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for _ in range(2):
            for start in range(0, len(request), piece):
                connection.sendall(request[start : start + piece])
            with http.client.HTTPResponse(connection) as response:
                response.begin()
                assert json.load(response)["reward"] == 0.5


def ask_without_reading(stack, server, body, headers):
    connection = stack.enter_context(contextlib.closing(http.client.HTTPConnection(*address(server))))
    connection.request("POST", "/score/batch", body, headers)
    return stack.enter_context(connection.getresponse())


def bulky(count):
    """Escaped, its results are 12 kB each."""
    item = roundtrip(metadata={"notes": "é" * 2000})
    return json.dumps({"items": [item] * count}, ensure_ascii=False).encode()


@pytest.mark.full
@pytest.mark.parametrize("accept", ["application/x-ndjson", "application/json"])
def test_unread_responses_count_against_their_caller_alone(rq, accept):
    env = {"GAUGEBLOCK_TOKENS": "stalled:first,other:second"}
    with Server(env=env, redis_url=rq.redis.url, body_timeout=600).wait_for() as door:

        def asked_by(token):
            return door.post("/score", roundtrip(), authorization=f"Bearer {token}")

        with contextlib.ExitStack() as readers:
            headers, body = {**NDJSON, "Accept": accept, "Authorization": "Bearer first"}, bulky(4096)
            statuses = [ask_without_reading(readers, door, body, headers).status for _ in range(8)]
            assert statuses[0] == 200
            assert statuses.count(429) >= 3
            eventually(lambda: "have not been read" in asked_by("first").text)
            assert asked_by("second").status_code == 200
        eventually(lambda: asked_by("first").status_code == 200)


def test_one_callers_large_bodies_leave_room_for_anothers():
    bodies = BodyReader(Settings(tokens=[f"{name}:{name}" for name in "abcd"]))
    large = b" " * (30 << 20)

    async def read(caller, *chunks):
        messages = asyncio.Queue()
        for chunk in chunks:
            messages.put_nowait({"type": "http.request", "body": chunk, "more_body": chunk is large})
        scope = {"type": "http", "caller": caller, "headers": [(b"content-type", b"application/json")]}
        async with bodies.document(Request(scope, messages.get)) as document:
            return document

    async def crowd():
        *_, third = unfinished = [asyncio.create_task(read("a", large)) for _ in range(3)]
        with pytest.raises(Problem, match="429"):
            await third
        assert await read("b", large, b"7") == 7
        assert [task.done() for task in unfinished] == [False, False, True]

    asyncio.run(crowd())


@pytest.fixture(scope="module")
def hasty(rq):
    with Server(redis_url=rq.redis.url, body_timeout=0.5, max_wait=1).wait_for() as door:
        yield door


@pytest.mark.parametrize("accept", ["application/x-ndjson", full_only("application/json")])
def test_a_reader_that_stalls_is_dropped(hasty, accept):
    dropped = len(hasty.events("dropped a caller that stopped reading"))
    with contextlib.ExitStack() as stack:
        response = ask_without_reading(stack, hasty, bulky(1000), {**NDJSON, "Accept": accept})
        eventually(lambda: len(hasty.events("dropped a caller that stopped reading")) > dropped)
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            response.read()


def test_a_stream_that_is_open_at_sigterm_gets_a_line_for_every_item(hasty):
    items = [roundtrip(), *(slow(0.2) for _ in range(40))]
    with hasty.http.stream("POST", "/score/batch", json={"items": items}, headers=NDJSON) as response:
        lines = map(json.loads, response.iter_lines())
        first = next(lines)
        hasty.popen.terminate()
        results = [first, *lines]
    assert sorted(result["index"] for result in results) == list(range(41))
    assert {result["status"] for result in results} == {"scored", "unavailable"}
    assert (results[-1]["reward"], results[-1]["detail"]) == (None, "the service is stopping")
    assert hasty.popen.wait(60) == 0
    assert "Traceback" not in hasty.log
