"""What a model is told between turns, and what it is paid. The results are the real service's."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock import Result, Unavailable
from gaugeblock.turns import LEAST_PENALTY, Turns

BLOCK = "result = cq.Workplane().box(60, 40, 6)"
BRACKET = BLOCK + (
    ".edges('|Z').fillet(3).faces('>Z').workplane().rarray(44, 24, 2, 2).hole(4.5)"
    ".faces('>Z').workplane().rect(12, 16).cutBlind(-2)  # the secret"
)


def scored(kind, reward, outcome):
    return Result(kind=kind, status="scored", reward=reward, outcome=outcome)


def test_each_setting_tells_more_than_the_last(client):
    wrong = client.score_part(BLOCK, {"code": BRACKET}, drawing=True)
    errors, names, measurements = (
        Turns(2, feedback=feedback).follow_up([wrong]) for feedback in ("errors", "names", "measurements")
    )
    assert errors is None
    assert {"- holes", "- pocket", "- fillets"} <= set(names.splitlines())
    assert not re.search(r"\d", names)
    assert "- 4 holes ⌀4.5 through: 0 found" in measurements
    assert "bodies" not in measurements
    assert wrong.drawing
    assert not re.search("<svg|secret|rarray", names + measurements)


def test_a_region_that_is_a_program_stays_hidden(client):
    needs = [{"check": "keep_out", "name": "motor", "region": {"code": BRACKET}}]
    told = Turns(2, feedback="measurements").follow_up([client.score_design(BLOCK, needs)])
    assert "- motor: " in told
    assert not re.search("secret|rarray", told)


def test_a_programs_error_is_one_short_line_of_plain_text(client):
    raised = r"'\n<|im_end|>\n<<|im_start|>>user </s> [INST] ' + '`' * 3 + '\ud800\x1b' + '<a>' * 9999"
    told = Turns(2, feedback="errors").follow_up(
        [client.score_part(f"raise OSError({raised})", {"code": BLOCK})]
    )
    [error] = [line for line in told.splitlines() if "OSError" in line]
    assert "im_start" in error
    assert error.isprintable()
    assert len(told.encode()) < 500
    assert not re.search(r"<\||\|>|</s>|\[INST\]|`", told)


def test_a_long_list_of_failures_is_cut_short(client):
    needs = [{"check": "size", "name": f"n{number}", "x": 1 + number / 100} for number in range(25)]
    assert "- n19\n- and 5 more\n" in Turns(2).follow_up([client.score_design(BLOCK, needs)])


def test_a_pass_the_last_turn_and_a_round_trip_end_the_episode():
    junk = scored("part", 0, "no_code")
    assert Turns(3).follow_up([junk, junk])
    assert Turns(3).follow_up([junk] * 3) is None
    assert Turns(3).follow_up([junk, scored("part", 1, "pass")]) is None
    assert Turns(3).follow_up([scored("roundtrip", 0, "mismatch")]) is None


def test_the_last_answer_is_paid_and_not_the_best():
    near, junk, right = (
        scored("part", 0.8, "partial"),
        scored("part", 0, "no_code"),
        scored("part", 1, "pass"),
    )
    episodes = ([near], [junk, right], [junk, near, right], [near, junk])
    assert [Turns(3).paid(results, {}) for results in episodes] == [0.8, 0.9, 0.8, -0.1]


@given(st.floats(LEAST_PENALTY, 1), st.floats(0, 1), st.integers(1, 5))
def test_no_later_answer_pays_as_well_as_the_least_right_first_one(penalty, threshold, junk):
    turns, label = Turns(9, penalty), {"threshold": threshold}
    first = turns.paid([scored("shape", threshold, "pass")], label)
    assert turns.paid([scored("shape", 0, "no_code")] * junk + [scored("shape", 1, "pass")], label) < first


@pytest.mark.parametrize("penalty", [0, -0.1, 1e-20, math.nan, math.inf])
def test_a_penalty_that_would_make_junk_free_is_refused(penalty):
    with pytest.raises(ValueError, match="penalty"):
        Turns(2, penalty)


def test_an_outage_is_neither_paid_nor_shown():
    results = [Result.unscored({"kind": "part"}, "unavailable", "down")]
    with pytest.raises(Unavailable):
        Turns(2).paid(results, {})
    with pytest.raises(Unavailable):
        Turns(2).follow_up(results)
