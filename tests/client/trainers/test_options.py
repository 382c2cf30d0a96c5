"""A hook's options, and the labels that they reach."""

import json
import re
from types import SimpleNamespace

import pytest

from gaugeblock import InvalidSubmission
from gaugeblock.trainers import openrlhf, slime, verl
from gaugeblock.trainers.trl import make_async_reward, make_reward
from tests.support.hooks import call
from tests.support.samples import RIGHT
from tests.support.shapes import CUBE, HALF, box

SHAPE, PART = {"code": CUBE}, {"kind": "part", "reference": {"code": CUBE}}
MOVED, TALLER = f"result = {box(at=(5, 0, 0))}", f"result = {box(z=10.2)}"


def by_trl(reply, label, **options):
    return call(make_reward(**options), completions=[reply], label=[label])[0]


def by_trl_async(reply, label, **options):
    return call(make_async_reward(**options), completions=[reply], label=[label])[0]


def by_verl(reply, label, **options):
    return call(verl.compute_score_async, "any", reply, label, **options)["score"]


def by_openrlhf(reply, label, **options):
    return call(openrlhf.make_reward(**options), ["Go." + reply], ["Go."], [label])["rewards"]


def by_slime(reply, label, **options):
    sample = SimpleNamespace(response=reply, label=label)
    return call(slime.reward_func, SimpleNamespace(gaugeblock=options), sample)


@pytest.fixture(autouse=True)
def _service(embedded, monkeypatch):
    monkeypatch.setenv("GAUGEBLOCK_URL", embedded.url)


@pytest.mark.parametrize("hook", [by_trl, by_trl_async, by_verl, by_openrlhf, by_slime])
@pytest.mark.parametrize(
    ("reply", "label", "option"),
    [
        (MOVED, SHAPE, {"align": "unit-box"}),
        (HALF, {"reference": SHAPE, "threshold": 0.9}, {"threshold": 0.5}),
        (TALLER, PART, {"tolerance": 0.5}),
        (f"{HALF}\nmine = {box()}", SHAPE, {"variable": "mine"}),
        (
            f"```python\n{HALF}  # a long draft\n```\nNo:\n~~~python\n{CUBE}\n~~~",
            SHAPE,
            {"extraction": "final"},
        ),
    ],
    ids=["align", "threshold", "tolerance", "variable", "extraction"],
)
def test_every_hook_takes_each_kinds_options(hook, reply, label, option):
    assert [hook(reply, label, reward="binary", **given) for given in ({}, option)] == [0, 1]


def test_a_language_overrules_the_labels_and_passes_plates_by():
    labels = [{"reference": SHAPE, "language": "build123d"}, "plate-01"]
    assert make_reward(language="cadquery")(completions=[CUBE, RIGHT], label=labels) == [1, 1]


def test_a_tool_call_is_read_wherever_the_final_rules_apply():
    function = {"name": "run", "arguments": json.dumps({"code": CUBE})}
    chat = [
        {"role": "assistant", "content": None, "tool_calls": [{"type": "function", "function": function}]}
    ]
    assert make_reward()(completions=[chat] * 2, label=[PART, SHAPE]) == [1, 0]
    assert by_trl(chat, SHAPE, extraction="final") == 1


def test_mixed_kinds_each_get_the_options_that_are_theirs():
    reward = make_reward(align={"shape": "unit-box", "part": "translate"}, threshold=0.5, tolerance=0.5)
    labels = [{"kind": "shape", "reference": SHAPE}, PART, "plate-01"]
    assert reward(completions=[MOVED, MOVED, RIGHT], label=labels) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"align": "box"}, "align='box' does not suit shape"),
        ({"threshold": 95}, "less than or equal to 1"),
        ({"tolerance": [0.1]}, "does not suit part"),
        ({"align": {"cad": "none"}}, "align is an option of shape and part, not of 'cad'"),
        ({"align": {"shape": "rigid"}}, "align='rigid' does not suit shape"),
        ({"kind": "shape", "tolerance": 0.1}, "tolerance is an option of part, which `kind` rules out"),
    ],
    ids=str,
)
def test_an_option_that_no_label_could_take_fails_before_any_generation(options, said):
    with pytest.raises(ValueError, match=re.escape(said)):
        make_reward(**options)


@pytest.mark.parametrize(
    ("label", "options", "said"),
    [
        (SHAPE, {"tolerance": 0.1}, "name the kind 'part'"),
        (PART, {"align": "unit-box"}, "align={'shape': 'unit-box'}"),
    ],
)
def test_an_option_never_passes_by_a_label_that_it_was_meant_for(label, options, said):
    with pytest.raises(InvalidSubmission, match=re.escape(said)):
        by_trl(CUBE, label, **options)
