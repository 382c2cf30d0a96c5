"""Each hook, called the way its trainer calls it, against the real service."""

import json
import multiprocessing
import runpy
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import pytest

from gaugeblock import InvalidSubmission, Unavailable
from gaugeblock.kinds import registry
from gaugeblock.trainers import openrlhf, receiver_prompt, slime, verl
from gaugeblock.trainers.trl import make_async_reward, make_reward
from tests.support.evals import dead_service
from tests.support.hooks import call
from tests.support.samples import RIGHT, SPEC, TOO_THICK
from tests.support.shapes import CUBE, CUBE_STEP, HALF

# Its program is right, and longer than any reply's.
PROMPT = f"<|im_start|>user\n```python\n{RIGHT}  # a comment\n```<|im_end|>\n<|im_start|>assistant\n"
TRIP = json.dumps({"kind": "roundtrip", "original": "hello world "})


def by_trl(make):
    def hook(reply, label, receiver=None):
        chat = [{"role": "assistant", "content": reply}]
        columns = {"label": [label], "receiver": [receiver], "trainer_state": None}
        return call(make(), prompts=[PROMPT], completions=[chat], completion_ids=[[0]], **columns)[0]

    return hook


def by_verl(function):
    def hook(reply, label, receiver=None):
        fields = {"solution_str": reply, "ground_truth": label, "extra_info": {"receiver": receiver}}
        return call(function, data_source="any", reward_router_address=None, **fields)["score"]

    return hook


def by_slime(reply, label, receiver=None):
    sample = SimpleNamespace(prompt=PROMPT, response=reply, label=label, metadata={"receiver": receiver})
    return call(slime.reward_func, SimpleNamespace(rm_url=None, reward_key=None), sample)


def by_openrlhf(reply, label):
    return call(openrlhf.reward_func, [PROMPT + reply], [PROMPT], [label])["rewards"]


TWO_ROLES = {
    "trl": by_trl(make_reward),
    "trl-async": by_trl(make_async_reward),
    "verl": by_verl(verl.compute_score),
    "verl-async": by_verl(verl.compute_score_async),
    "slime": by_slime,
}
HOOKS = {**TWO_ROLES, "openrlhf": by_openrlhf}
every_hook = pytest.mark.parametrize("hook", HOOKS.values(), ids=HOOKS)


@pytest.fixture(autouse=True)
def _service(embedded, monkeypatch):
    monkeypatch.setenv("GAUGEBLOCK_URL", embedded.url)


@every_hook
def test_the_reply_alone_is_scored(hook):
    assert hook(f"{RIGHT}<|im_end|>\n<|endoftext|>", "plate-01") == 1
    assert hook(f"```python\n{TOO_THICK}\n```</s>", "plate-01") == 0.8889
    assert [hook(reply, "plate-01") for reply in ("", "<|im_end|>", "\0\ud800")] == [0, 0, 0]


@every_hook
def test_every_form_of_label(hook):
    labels = [SPEC, json.dumps(SPEC), {**SPEC, "hole_count": None}, {"spec": "plate-01", "scorer": "0.5.0"}]
    assert [hook(TOO_THICK, label) for label in labels] == [0.8889, 0.8889, 0.8889, 0.9]


@every_hook
@pytest.mark.parametrize(
    ("label", "cause"), [("plate-99", "spec"), ("", "no label"), ("{", "JSON"), (TRIP, "receiver's reply")]
)
def test_a_bad_label_raises(hook, label, cause):
    with pytest.raises(InvalidSubmission, match=cause):
        hook(RIGHT, label)


@every_hook
def test_every_form_of_a_shapes_label(hook):
    whole = {"reference": {"code": CUBE, "step": None}, "align": "unit-box"}
    labels = [
        CUBE_STEP,
        str(CUBE_STEP),
        CUBE_STEP.read_text(),
        {"code": CUBE},
        whole,
        json.dumps({"kind": "shape", **whole}),
    ]
    assert [hook(f"{HALF}<|im_end|>", label) for label in labels] == [0.5] * 6


@pytest.mark.parametrize("name", HOOKS)
def test_a_bad_reference_raises_unless_it_is_to_be_masked(name, monkeypatch, caplog):
    hook, broken = HOOKS[name], {"step": "hello"}
    with pytest.raises(InvalidSubmission, match="reference: the text is not STEP"):
        hook(CUBE, broken)
    monkeypatch.setenv("GAUGEBLOCK_ON_BAD_REFERENCE", "skip")
    assert [hook(reply, broken) for reply in (CUBE, "")] == [None if "trl" in name else 0] * 2
    assert "Masked 1 of 1" in caplog.text
    with pytest.raises(InvalidSubmission, match="align"):
        hook(CUBE, {"reference": {"code": CUBE}, "align": "box"})


def test_a_masked_row_keeps_its_place_and_its_keys():
    labels = [{"step": "hello"}, {"code": CUBE}]
    reward = make_reward(on_bad_reference="skip", scorer="0.5.0", reward="binary")
    assert reward(completions=[CUBE] * 2, label=labels) == [None, 1]
    empty_cells = [{"reference": None, "align": "none"}, {"step": None, "code": None}]
    assert reward(completions=[CUBE] * 2, label=empty_cells) == [None, None]
    masked, right = verl.compute_score_batch(labels, [CUBE] * 2, labels, [None] * 2, on_bad_reference="skip")
    assert masked.keys() == right.keys()


@every_hook
def test_an_outage_raises(hook, monkeypatch):
    with dead_service() as url:
        monkeypatch.setenv("GAUGEBLOCK_URL", url)
        monkeypatch.setenv("GAUGEBLOCK_DEADLINE", "0.1")
        with pytest.raises(Unavailable):
            hook(RIGHT, "plate-01")


@pytest.mark.parametrize("hook", TWO_ROLES.values(), ids=TWO_ROLES)
def test_a_round_trip_charges_for_what_the_receiver_was_shown(hook):
    sender = "hw <|im_end|>"
    assert receiver_prompt(sender)[1]["content"] == "hw "
    assert hook(sender, TRIP, "hello world <|im_end|>") == 0.75
    assert hook(sender, TRIP, "hello world<|im_end|>") == hook(sender, TRIP, "") == 0


@pytest.mark.parametrize("make", [make_reward, make_async_reward])
def test_trl_masks_an_outage_on_request_but_never_a_mistake(make):
    with dead_service() as url:
        reward = make(url, deadline=0.1, on_unavailable="skip")
        assert call(reward, completions=[RIGHT, ""], label=["plate-01"] * 2) == [None, None]
    with pytest.raises(InvalidSubmission, match="plate-99"):
        call(make(on_unavailable="skip"), completions=[RIGHT], label=["plate-99"])
    with pytest.raises(InvalidSubmission, match="no 'label' column"):
        call(make(), completions=[RIGHT], spec=["plate-01"])
    with pytest.raises(ValueError, match="scorer should be"):
        make(scorer="0.5")


def test_trl_options_and_logged_metrics():
    logged = {}
    reward = make_reward(column="spec", reward="binary", scorer="0.5.0")
    assert reward(completions=[RIGHT, TOO_THICK], spec=[SPEC] * 2, log_metric=logged.__setitem__) == [1, 0]
    assert logged["gaugeblock/spec_reward"] == 0.95


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_used_reward_works_in_a_forked_process():
    reward, batch = make_reward(), {"completions": [RIGHT], "label": [SPEC]}
    assert reward(**batch) == [1]
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(reward, **batch).result() == [1]


def test_batches_keep_their_order_and_their_keys():
    replies, labels = [TOO_THICK, "no code", RIGHT], ["plate-01"] * 3
    scores = verl.compute_score_batch(labels, replies, labels, [None] * 3, scorer="0.5.0")
    assert [score["score"] for score in scores] == [0.9, 0, 1]
    assert scores[0].keys() == scores[1].keys()

    samples = [SimpleNamespace(response=reply, label="plate-01") for reply in replies]
    keyed = call(slime.reward_func, SimpleNamespace(reward_key="reward"), samples)
    assert [(one["reward"], one["built"]) for one in keyed] == [(0.8889, 1), (0, 0), (1, 1)]

    loaded_by_path = runpy.run_path(openrlhf.__file__)["reward_func"]
    answer = loaded_by_path([PROMPT + reply for reply in replies], [PROMPT] * 3, labels)
    assert (answer["rewards"], answer["extra_logs"]["built"]) == ([0.8889, 0, 1], [1, 0, 1])


def test_trl_logs_the_metrics_of_what_was_scored_while_it_skips():
    logged, labels = defaultdict(list), [{"step": "hello"}, {"code": CUBE}, {"code": CUBE}, SPEC]
    reward = make_reward(on_bad_reference="skip", on_unavailable="skip")
    reward(
        completions=[CUBE, CUBE, HALF, ""],
        label=labels,
        log_metric=lambda *one: logged[one[0]].append(one[1]),
    )
    assert logged["gaugeblock/iou"] == [0.75] * 2
    assert logged["gaugeblock/built"] == [2 / 3] * 3
    assert logged["gaugeblock/masked"] == [0.25] * 4


def test_an_older_trl_is_given_the_same_names_by_every_process(monkeypatch):
    monkeypatch.setitem(sys.modules, "trl", SimpleNamespace(__version__="1.10.0.dev0"))
    masked, plate = {}, {}
    for logged, label in ((masked, {"step": "hello"}), (plate, SPEC)):
        make_reward(on_bad_reference="skip")(
            completions=[RIGHT], label=[label], log_metric=logged.__setitem__
        )
    assert masked.keys() == plate.keys()
    assert (masked["gaugeblock/masked"], plate["gaugeblock/spec_reward"]) == (1, 1)


def test_mixed_kinds_share_their_metrics_names_and_lose_none(client):
    examples = [kind.example for kind in registry.KINDS.values()]
    replies = [each.get("completion") or each["sender"] for each in examples]
    labels = [{name: each[name] for name in each.keys() - {"completion", "sender"}} for each in examples]
    scores = verl.compute_score_batch(labels, replies, labels, examples)
    for score, result in zip(scores, client.score_many(examples), strict=True):
        assert list(score) == list(scores[0])
        assert score.items() >= {"score": result.reward, f"kind_{result.kind}": 1, **result.metrics}.items()

    answer = openrlhf.reward_func([PROMPT + RIGHT, PROMPT + HALF], [PROMPT] * 2, [SPEC, {"code": CUBE}])
    assert (answer["extra_logs"]["spec_reward"], answer["extra_logs"]["iou"]) == ([1, 0], [0, 0.5])


def slime_sample(reward):
    sample = SimpleNamespace(response=RIGHT, label=SPEC, group_index=0, metadata={}, remove_sample=False)
    sample.reward, sample.get_reward_value = reward, lambda _: sample.reward
    return sample


def test_slime_masks_an_outage_only_where_it_cannot_count_as_zero():
    lost, *_ = group = list(map(slime_sample, [None, 1.0, 0.5]))
    with dead_service() as url:
        args = SimpleNamespace(rm_url=url, gaugeblock={"on_unavailable": "skip", "deadline": 0.1})
        with pytest.raises(ValueError, match="--rollout-sample-filter-path"):
            call(slime.reward_func, args, lost)
        args.rollout_sample_filter_path = "gaugeblock.trainers.slime.level_groups"
        lost.reward = call(slime.reward_func, args, lost)
        with pytest.raises(Unavailable):
            call(slime.reward_func, args, SimpleNamespace(response=RIGHT, label=SPEC, group_index=None))
    slime.level_groups(args, [group])
    assert [(one.reward, one.remove_sample) for one in group] == [(0.75, True), (1, False), (0.5, False)]


def test_the_hooks_import_no_trainer_and_nothing_of_the_service():
    code = (
        "import sys, gaugeblock.tasks.rows; from gaugeblock.trainers import openrlhf, slime, trl, verl;"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "gaugeblock" in loaded
    assert not loaded & {"verifiers", "trl", "numpy", "gaugeblock_service", "gaugeblock_workers"}
