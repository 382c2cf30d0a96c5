import json
import shutil

import pyarrow.parquet
import pytest
from typer.testing import CliRunner

from gaugeblock.replies import between_tags
from gaugeblock.tasks.codebook import Codebook
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.messages import bundled_messages
from gaugeblock.tasks.plates import plate_tasks, system_message
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.roles import RECEIVER_PROMPT, SENDER_PROMPT
from gaugeblock.tasks.task_files import read_tasks
from gaugeblock.trainers import verl
from gaugeblock.trainers.trl import make_reward
from gaugeblock_service.cli import task_output
from gaugeblock_service.cli.app import app
from tests.support.commands import load_rows
from tests.support.shapes import CUBE_STEP


def run(*arguments):
    return CliRunner().invoke(app, ["tasks", *map(str, arguments)], catch_exceptions=False)


def export(*arguments):
    done = run(*arguments)
    assert done.exit_code == 0, done.output
    assert done.stdout.isascii()
    return [json.loads(line) for line in done.stdout.splitlines()]


def contents(messages):
    return [message["content"] for message in messages]


def test_exported_plates_carry_their_scorer_to_the_reward(embedded):
    rows = export("cad", "--tier=l4,L3", "--tier=L0", "--split=test", "--scorer=0.5.0", "--hints")
    tasks = plate_tasks(["L4", "L3", "L0"], "test", "0.5.0")
    assert [contents(row["prompt"]) for row in rows] == [
        [system_message(True), task.prompt] for task in tasks
    ]
    row, right = rows[0], reference_program(tasks[0].spec)
    rounded = right + "result = result.edges('|Z').fillet(1)"
    assert make_reward(embedded.url)(completions=[right, rounded], label=[row["label"]] * 2) == [1, 0.9]
    truth = row["reward_model"]["ground_truth"]
    assert (
        verl.compute_score(row["data_source"], rounded, truth, row["extra_info"], url=embedded.url)["score"]
        == 0.9
    )


def test_exported_messages_can_be_scored_and_read_back(embedded, tmp_path):
    path = tmp_path / "new/messages.jsonl"
    assert "wrote 200 rows" in run("messages", "--split=test", "-o", path).stderr
    rows = export("messages", "--split=test", "--corpus", path)
    assert [contents(row["prompt"]) for row in rows] == [[SENDER_PROMPT, m] for m in bundled_messages("test")]
    text, label = rows[0]["text"], rows[0]["label"]
    assert make_reward(embedded.url)(completions=["ab"], label=[label], receiver=[text]) == [
        1 - 2 / len(text)
    ]


@pytest.mark.parametrize("split", ["train", "test"])
def test_every_demonstration_is_shorter_and_exact_by_the_scorer(client, split):
    chats = [contents(row["messages"]) for row in export("demonstrations", "--split", split)]
    codebook = Codebook.fit(bundled_messages("train"))
    trips = []
    for original, sender, receiver in zip(bundled_messages(split), chats[::2], chats[1::2], strict=True):
        assert sender[:2] == [SENDER_PROMPT, original]
        assert receiver[:2] == [RECEIVER_PROMPT, between_tags(sender[2], "code")]
        assert codebook.decode(receiver[1]) == original
        trips.append(
            {"kind": "roundtrip", "original": original, "sender": sender[2], "receiver": receiver[2]}
        )
    assert {result.outcome for result in client.score_many(trips)} == {"compressed"}


def test_the_codebook_never_sees_the_users_test_split(tmp_path):
    splits = {
        "train": ["aardvark burrows", "aardvark sleeps"],
        "test": ["aardvark zeppelin zeppelin zeppelin", "zeppelin zeppelin", "aardvark <text>"],
    }
    rows = [{"text": text, "split": split} for split, texts in splits.items() for text in texts]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = (
        "demonstrations",
        "--split=test",
        "--corpus",
        tmp_path / "c.jsonl",
        "--layout=prompt-completion",
    )
    sender, receiver = export(*arguments)
    assert contents(sender["completion"]) == ["<code>~a zeppelin zeppelin zeppelin</code>"]
    assert contents(receiver["prompt"]) == [RECEIVER_PROMPT, "~a zeppelin zeppelin zeppelin"]
    assert "left out 2 of 3" in run(*arguments).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cad --tier L7 -o kept.txt", "tier should be"),
        ("part --language build123d --form repair -o kept.txt", "only describe tasks come in build123d"),
        ("cad --system-prompt missing.txt", "cannot read missing.txt"),
        ("cad -o kept.txt/tasks.jsonl", "cannot write"),
        ("messages --corpus kept.txt -o ./kept.txt", "also an input"),
        ("messages --corpus kept.txt --test-share 20", "between 0 and 1"),
        ("demonstrations --corpus kept.txt --test-share 0", "shortens no message"),
    ],
)
def test_a_mistake_is_named_and_overwrites_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.txt").write_text("one line")
    done = run(*arguments.split())
    assert (done.exit_code, done.stdout) == (1, "")
    assert cause in done.stderr
    assert (tmp_path / "kept.txt").read_text() == "one line"


@pytest.mark.parametrize("command", ["cad", "part -n 3 --form all", "design -n 3", "messages --split test"])
def test_parquet_holds_the_same_tasks_as_json_lines(tmp_path, command):
    paths = tmp_path / "tasks.jsonl", tmp_path / "tasks.Parquet"
    for path in paths:
        assert run(*command.split(), "-o", path).exit_code == 0
    assert pyarrow.parquet.read_table(paths[1]).to_pylist() == load_rows(paths[0])
    from_lines, from_parquet = ([task[:4] for task in read_tasks(path)] for path in paths)
    assert from_lines == from_parquet


@pytest.mark.parametrize("kind", ["part", "design"])
def test_a_language_is_asked_for_and_named_in_the_label(kind):
    for row in export(kind, "--language", "Build123d", "-n", 15):
        assert json.loads(row["label"])["language"] == "build123d"
        assert "from build123d import" in row["prompt"][0]["content"]
        assert "cadquery" not in str([row["prompt"], row["solution"]]).lower()


def test_your_own_parts_take_a_language_and_parquet(embedded, tmp_path):
    shutil.copy(CUBE_STEP, tmp_path)
    (tmp_path / "cube.txt").write_text("A cube.")
    path = tmp_path / "out/tasks.parquet"
    run("from", tmp_path, "--language=cadquery", "--split=all", "--url", embedded.url, "-o", path)
    [task] = read_tasks(path)
    assert json.loads(task.label)["language"] == "cadquery"


def test_a_column_that_parquet_cannot_hold_is_named(tmp_path):
    with pytest.raises(BadTasks, match=r"cannot hold the column 'size'.*JSONL"):
        task_output.write_rows([{"size": 1}, {"size": "large"}], tmp_path / "tasks.parquet")
    assert not list(tmp_path.iterdir())
