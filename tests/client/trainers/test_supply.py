import pytest

from gaugeblock.tasks.files import BadTasks
from gaugeblock.trainers.supply import Generated, Stored
from tests.support.commands import write_rows


def row(name, **columns):
    return {"id": name, "prompt": "A plate.", "label": "plate-01", **columns}


@pytest.mark.parametrize("kind", ["part", "design"])
def test_a_seed_names_one_task_and_seeds_take_the_levels_and_forms_in_turn(kind):
    supply = Generated(kind, level="1-2", form="describe,edit", reward="binary")
    names = [supply.pick(seed).id.removeprefix(f"{kind}1-train-") for seed in range(4)]
    assert names == ["describe-L1-s0-0", "describe-L2-s1-0", "edit-L1-s2-0", "edit-L2-s3-0"]
    assert supply.pick(3) == supply.pick(3, level=None)
    assert supply.pick(0, split="test", level=3).id == f"{kind}1-test-describe-L3-s0-0"
    assert supply.pick(0).label["reward"] == "binary"
    assert supply.pick().id != supply.pick().id


def test_a_language_is_both_asked_for_and_paid_for():
    supply = Generated("part", "build123d", level=1)
    task = supply.pick(0)
    assert "build123d" in task.prompt[0]["content"]
    assert task.label["language"] == "build123d"
    with pytest.raises(BadTasks, match="only describe tasks"):
        supply.pick(0, form="all")


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"seed": -1}, "whole number"),
        ({"seed": "1"}, "whole number"),
        ({"level": 9}, "level should be"),
        ({"split": "eval"}, "train or test"),
        ({"levle": 1}, "not by 'levle'"),
    ],
)
def test_a_bad_choice_is_named(choices, cause):
    with pytest.raises(BadTasks, match=cause):
        Generated("design").pick(**choices)


def test_a_file_is_gone_round_within_one_split(tmp_path):
    rows = [
        row("a", split="train", level=1),
        row("b", split="test", level=1),
        row("c", split="train", level=2),
    ]
    path = write_rows(tmp_path / "tasks.jsonl", rows)
    supply = Stored(path, split="train")
    assert [supply.pick(seed).id for seed in range(3)] == ["a", "c", "a"]
    assert [supply.pick(0, split="test").id, supply.pick(0, level="2-5").id] == ["b", "c"]
    with pytest.raises(BadTasks, match="mixes the splits test and train"):
        Stored(path)
