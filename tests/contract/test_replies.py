"""Replies as models write them, through the client and a real service."""

import json

import pytest

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import extract_code
from tests.support.designs import DISC, WASHER, design
from tests.support.parts import part
from tests.support.samples import RIGHT, cad, shared_rows
from tests.support.shapes import shape


def fences(*codes, fence="```"):
    return "".join(f"Or:\n{fence}python\n{code}\n{fence}\n" for code in codes)


def calling(code, **fields):
    call = {"type": "function", "function": {"name": "run", "arguments": json.dumps({"code": code})}}
    return {"role": "assistant", "content": None, "tool_calls": [call], **fields}


def test_the_released_kinds_keep_their_rules_unless_asked(client):
    washer, plate = fences(WASHER, fence="~~~"), fences(RIGHT, fence="~~~")
    released = [shape(washer, WASHER), cad(plate)]
    items = [
        *released,
        *(item | {"extraction": "final"} for item in released),
        part(washer, WASHER),
        design(washer),
    ]
    assert [result.reward for result in client.score_many(items)] == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("last", [DISC, "result = 1 / 0", "result = cq.Workplane(.box(1, 1, 1)"])
def test_the_last_candidate_is_judged_and_never_the_best(client, last):
    replies = [last, fences(WASHER, last), [calling(WASHER), calling(last)], fences(last, WASHER)]
    alone, fenced, called, corrected = (result.reward for result in client.score_many(map(design, replies)))
    assert alone == fenced == called < corrected == 1


def test_a_program_in_steps_is_run_whole(client):
    steps = fences(
        "outer = 10",
        "result = cq.Workplane().circle(outer).extrude(2)",
        "result = result.faces('>Z').hole(6)",
    )
    assert client.score(design(steps)).reward == 1


def test_a_tool_call_survives_a_reply_that_the_client_clips(client):
    message = calling(WASHER, reasoning_content="Hm. " * MAX_MODEL_TEXT_BYTES)
    assert [result.reward for result in client.score_many([design([message]), design(message)])] == [1, 1]


def test_one_message_past_the_body_limit_is_a_zero(client):
    result = client.score(design({"role": "assistant", "content": "#" * 40 * MAX_MODEL_TEXT_BYTES}))
    assert (result.reward, result.outcome) == (0, "too_large")


def test_a_hostile_reply_is_a_zero(client):
    nested = {"code": 1}
    for _ in range(150):
        nested = {"arguments": nested}
    replies = [
        "[" * 100_000,
        "```python\na = (\n```\n" * 20_000,
        "<tool_call>" * 50_000,
        fences("x = '\ud800\0'", "result = x"),
        [{"type": "tool_use", "input": nested}, {"type": "text", "text": 7}],
        [{"role": "assistant", "tool_calls": [7, None, {"function": []}]}],
        [calling("#" * MAX_MODEL_TEXT_BYTES + WASHER)],
    ]
    results = client.score_many(map(design, replies))
    assert [(result.status, result.reward) for result in results] == [("scored", 0)] * len(replies)


def test_real_replies_with_one_block_give_one_program_under_both_rules():
    replies = [row["completion"] for row in shared_rows("cad/recorded-answers.jsonl")]
    single = [reply for reply in replies if reply.count("```") == 2]
    assert len(single) > 100
    assert [reply for reply in single if extract_code(reply, "final") != extract_code(reply)] == []
