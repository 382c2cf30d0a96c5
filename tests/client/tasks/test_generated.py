import hashlib
import json
import re
import subprocess
import sys

import pytest

from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.designs.families import FAMILIES
from gaugeblock.tasks.dice import n
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.parts.bodies import BASES
from gaugeblock.tasks.parts.composing import FEATURES
from gaugeblock.tasks.streams import parse_forms, parse_levels
from tests.support.sampling import sampled, sized
from tests.support.tasks import first, proving

# Generator 1 is released. Never change these: add a version instead.
FINGERPRINTS = {
    "part train": "32b13bf267892be4",
    "part test": "b7ce3e6504da43c3",
    "design train": "ee2d43dcc4d12eb9",
    "design test": "2144d8352253b89a",
}


@pytest.fixture(scope="module")
def parts():
    return {split: first(150, part_tasks, split) for split in ("train", "test")}


@pytest.fixture(scope="module")
def designs():
    return {split: first(150, design_tasks, split) for split in ("train", "test")}


def features(task):
    return task.columns["features"].split(", ")


def test_a_seed_gives_the_same_tasks_in_every_release(parts, designs):
    sets = {"part": parts, "design": designs}
    found = {
        f"{kind} {split}": hashlib.sha256(json.dumps(tasks).encode()).hexdigest()[:16]
        for kind, splits in sets.items()
        for split, tasks in splits.items()
    }
    assert found == FINGERPRINTS


def test_a_task_does_not_depend_on_which_others_are_asked_for(parts):
    alone = first(3, part_tasks, levels=[4], forms=["edit"])
    assert alone == [each for each in parts["train"] if (each.level, each.columns["form"]) == (4, "edit")][:3]
    assert alone[0].solution != first(1, part_tasks, levels=[4], forms=["edit"], seed=1)[0].solution


def test_generating_loads_no_kernel():
    code = (
        "import sys; from gaugeblock.tasks.parts import part_tasks; from gaugeblock.tasks.designs import "
        "design_tasks"
    )
    code += "; next(part_tasks()); next(design_tasks()); print({'cadquery', 'OCP', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_body_and_feature_is_met_in_training(parts, designs):
    assert {each.columns["base"] for each in parts["train"]} == {base.name for base in BASES}
    assert {name for each in parts["train"] for name in features(each)} == {each.name for each in FEATURES}
    assert {each.columns["base"] for each in designs["train"]} == {each.name for each in FAMILIES}


def test_levels_set_the_number_of_features(parts):
    counts = {
        level: {len(features(each)) for each in parts["train"] if each.level == level} for level in (1, 5)
    }
    assert (counts[1], min(counts[5])) == ({1}, 8)
    described = [each for each in parts["train"] if (each.level, each.columns["form"]) == (5, "describe")]
    assert all(re.search(r"the centre of F\d", each.prompt) for each in described)


def test_the_test_split_holds_out_combinations_and_wordings(parts, designs):
    def pairs(task):
        return {(task.columns["base"], name) for name in features(task)}

    def pose(task):
        return task.columns["base"], *re.findall(r"rotate\(.*", task.solution)

    trained = set().union(*map(pairs, parts["train"]))
    assert all(pairs(each) - trained for each in parts["test"])
    assert not {*map(pose, designs["train"])} & {*map(pose, designs["test"])}
    for splits in (parts, designs):
        train, test = ({each.columns["wording"] for each in tasks} for tasks in splits.values())
        assert not train & test


def test_a_design_prompt_holds_every_number_of_its_requirements(designs):
    for task in designs["train"] + designs["test"]:
        needs = [
            {**each, "weight": None, "axis": None, "direction": None} for each in task.label["requirements"]
        ]
        numbers = set(re.findall(r"-?\d+(?:\.\d+)?", task.prompt))
        assert {n(float(each)) for each in re.findall(r"-?\d+(?:\.\d+)?", json.dumps(needs))} <= numbers


def test_solutions_pass_and_each_feature_changes_the_part(local, parts, designs):
    tasks = [
        task
        for splits, count in ((parts, 10), (designs, 8))
        for task in sampled(splits["test"][: sized(150, 75)], count, lambda each: each.columns["base"])
    ]
    results = local.score_many(map(proving, tasks))
    assert [
        (task.id, each.detail) for task, each in zip(tasks, results, strict=True) if each.reward != 1
    ] == []


def test_a_feature_that_changes_nothing_would_be_noticed(local, parts):
    task = parts["train"][0]
    repeated = task._replace(solution=f"{task.solution}\nresult = result.translate((0, 0, 0))\n")
    assert "this step changed nothing" in local.score(proving(repeated)).detail


def test_the_program_in_a_prompt_builds_and_does_not_pass(local, parts, designs):
    given = [each for each in parts["train"] + designs["train"] if each.columns["form"] != "describe"]
    tasks = sampled(given, 4, lambda each: (each.label["kind"], each.columns["form"]))[:: sized(1, 4)]
    programs = (re.search(r"```python\n(.*?)```", each.prompt, re.DOTALL)[1] for each in tasks)
    results = local.score_many(
        {**task.label, "completion": code} for task, code in zip(tasks, programs, strict=True)
    )
    assert {(each.metrics["valid"], each.reward < 1) for each in results} == {(1, True)}


@pytest.mark.parametrize("typed", ["2-4", "2..4", "2, 3 4", ["L2", "3-4"], [2, 3, 4]])
def test_levels_as_people_type_them(typed):
    assert parse_levels(typed) == [2, 3, 4]


@pytest.mark.parametrize(
    ("parse", "typed"), [(parse_levels, 6), (parse_levels, "4-2"), (parse_levels, []), (parse_forms, "fix")]
)
def test_an_unknown_level_or_form_is_refused(parse, typed):
    with pytest.raises(BadTasks, match="should be all, or any of"):
        parse(typed)
