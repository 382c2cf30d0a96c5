"""The compact-language plugin under the real vf-eval. Only the model is scripted."""

import contextlib
import json
from types import SimpleNamespace

import pytest

from gaugeblock.tasks.codebook import Codebook
from gaugeblock.tasks.messages import bundled_messages
from gaugeblock.tasks.roles import RECEIVER_PROMPT, SENDER_PROMPT
from tests.support.evals import CURRENT, Evals, current_eval, dead_service
from tests.support.sampling import sized
from tests.support.scripted_model import scripted_model

CODEBOOK = Codebook.fit(bundled_messages("train"))
MESSAGES = sized(6, 24)

SPACED, SPACED_CODE = " Two  spaces,\ta tab\r\nand café at the end. \n", " \ta\0b\r\n "
# For each original: the sender's reply, the code in it, and the receiver's reply. A number is an HTTP error.
EPISODES = {
    SPACED: (
        f"<code>no</code> {SPACED} <code>{SPACED_CODE}</code>\n",
        SPACED_CODE,
        f"<text>{SPACED}</text> ",
    ),
    "untagged replies \n": (" u\n", " u\n", "untagged replies \n"),
    "one newline too many": ("<code>n</code>", "n", "<text>one newline too many\n</text>"),
    "an empty code": ("", "", "<text>a guess</text>"),
    "the receiver refuses": ("<code>r</code>", "r", 400),
    "a huge code kills the receiver": ("x" * 200_000, "x" * 200_000, 500),
    "a short code breaks the receiver": ("<code>b</code>", "b", 500),
    "the receiver comes back": ("<code>c</code>", "c", "the receiver comes back"),
    "the sender is down": (503, None, None),
    "the sender refuses": (400, None, None),
}


def by_codebook(system, user):
    if system == SENDER_PROMPT:
        return f"To send: {user}\n<code>{CODEBOOK.encode(user)}</code>"
    return f"<text>{CODEBOOK.decode(user)}</text>"


def by_table():
    restarting = iter([503] * 3)  # as often as the harness tries

    def script(system, user):
        if system == SENDER_PROMPT:
            return EPISODES[user][0]
        reply = next((reply for _, code, reply in EPISODES.values() if code == user), "hello")
        return next(restarting, reply) if user == "c" else reply

    return script


def without_receiver(system, user):
    return by_codebook(system, user) if system == SENDER_PROMPT else 503


@pytest.fixture(scope="module")
def runs(embedded, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    corpus = home / "corpus.jsonl"
    corpus.write_text("".join(json.dumps({"text": text, "split": "test"}) + "\n" for text in EPISODES))
    with contextlib.ExitStack() as stack:
        scripts = by_codebook, by_table(), by_codebook, without_receiver
        honest, odd, spare, halved = (stack.enter_context(scripted_model(script)) for script in scripts)
        stopped, config = stack.enter_context(dead_service()), "compact-eval.toml"
        own = f"--env.taskset.corpus {corpus} --env.train-sender false"
        evals = {
            "shipped": current_eval(config, honest, embedded.url, f"-n {MESSAGES}"),
            "own": current_eval(config, odd, embedded.url, own),
            "halved": current_eval(config, halved, embedded.url, "-n 1"),
            "stopped": current_eval(config, spare, stopped, "-n 3 --env.taskset.task.deadline 0.5"),
        }
        current = stack.enter_context(Evals(CURRENT, home, **evals))
        episodes = {
            name: {episode["task"]["data"]["prompt"][0]["content"]: episode for episode in current.rows(name)}
            for name in evals
        }
    return SimpleNamespace(**episodes, requests=honest.requests, odd_requests=odd.requests)


def rewards(episode):
    return {
        trace["agent"]["name"]: trace["rewards"].get("roundtrip", {}).get("score")
        for trace in episode["traces"]
    }


def to_receiver(requests):
    return [request for request in requests if request["messages"][0]["content"] != SENDER_PROMPT]


def test_the_shipped_config_pays_both_roles_alike(runs):
    assert set(runs.shipped) == set(bundled_messages("test")[:MESSAGES])
    for original, episode in runs.shipped.items():
        code = CODEBOOK.encode(original)
        reward = pytest.approx(1 - len(code) / len(original))
        assert episode["ok"]
        assert rewards(episode) == {"sender": reward, "receiver": reward}
        for trace in episode["traces"]:
            assert trace["agent"]["trainable"]
            assert (trace["metrics"]["exact"], trace["metrics"]["code_bytes"]) == (1, len(code))
            assert trace["info"]["original"] == original
            assert trace["info"]["gaugeblock"]["outcome"] == "compressed"


def test_the_receiver_gets_the_code_and_nothing_else(runs):
    requests = to_receiver(runs.requests)
    assert sorted([message["content"] for message in request["messages"]] for request in requests) == sorted(
        [RECEIVER_PROMPT, CODEBOOK.encode(original)] for original in runs.shipped
    )
    for original, episode in runs.shipped.items():
        receiver_task = episode["traces"][1]["task"]
        assert original not in json.dumps([requests, receiver_task])
        assert not {"id", "idx", "name"} & set(receiver_task["data"])


def test_whitespace_is_carried_and_charged_exactly(runs):
    assert SPACED_CODE in [request["messages"][1]["content"] for request in to_receiver(runs.odd_requests)]
    for original, reward in {
        SPACED: 1 - len(SPACED_CODE) / len(SPACED.encode()),
        "untagged replies \n": 1 - 3 / 18,
        "one newline too many": 0,
        "an empty code": 0,
    }.items():
        assert runs.own[original]["ok"]
        assert rewards(runs.own[original]) == dict.fromkeys(("sender", "receiver"), pytest.approx(reward))


def test_a_role_can_be_kept_out_of_training(runs):
    assert [trace["agent"]["trainable"] for trace in runs.own[SPACED]["traces"]] == [False, True]


def test_a_receiver_that_comes_back_is_asked_again_and_only_that_counts(runs):
    original = "the receiver comes back"
    episode, reward = runs.own[original], pytest.approx(1 - 1 / len(original))
    assert episode["ok"]
    assert [trace["rewards"]["roundtrip"]["score"] for trace in episode["traces"]] == [reward] * 2


@pytest.mark.parametrize(
    "original", ["the receiver refuses", "a huge code kills the receiver", "a short code breaks the receiver"]
)
def test_a_sender_cannot_escape_its_zero_by_breaking_the_receiver(runs, original):
    episode = runs.own[original]
    sender, receiver = episode["traces"]
    assert (episode["ok"], sender["ok"], receiver["ok"]) == (True, True, True)
    assert rewards(episode) == {"sender": 0, "receiver": 0}
    assert sender["info"]["gaugeblock"]["outcome"] == "errored"
    assert "scripted failure" in receiver["errors"][0]["message"]
    assert not receiver["agent"]["trainable"]


def test_a_refused_sender_earns_zero_and_stays_an_error(runs):
    assert rewards(runs.own["the sender refuses"]) == {"sender": 0}
    assert not runs.own["the sender refuses"]["ok"]


def test_an_outage_is_an_error_and_not_a_zero(runs):
    assert len(runs.stopped) == 3
    failures = [(episode, "Unavailable") for episode in runs.stopped.values()]
    failures += [
        (runs.own["the sender is down"], "sender's model failed"),
        (*runs.halved.values(), "receiver's model failed"),
    ]
    for episode, cause in failures:
        assert not episode["ok"]
        assert cause in episode["errors"][0]["message"]
        assert {trace["ok"] for trace in episode["traces"]} == {False}
        assert set(rewards(episode).values()) == {None}
