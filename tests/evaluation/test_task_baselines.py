import json
from collections import defaultdict

import pytest

from tests.support.commands import gaugeblock, load_rows, write_rows
from tests.support.sampling import sized


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("part", {"bounding-block", "bare-base", "unchanged", "nearest-training"}),
        ("design", {"lazy", "unchanged", "nearest-training"}),
    ],
)
def test_only_the_solution_passes_exported_tasks(score, tmp_path, kind, names):
    tasks, answers, results = (tmp_path / f"{name}.jsonl" for name in ("tasks", "answers", "results"))
    gaugeblock(
        "tasks",
        kind,
        "--split",
        "test",
        "--level",
        2,
        "--form",
        "edit,describe",
        "-n",
        sized(1, 12),
        "-o",
        tasks,
    )
    row = load_rows(tasks)[0]
    assert (row["level"], json.loads(row["label"])["kind"], row["data_source"]) == (
        2,
        kind,
        f"gaugeblock-{kind}",
    )
    gaugeblock("baselines", "--tasks", tasks, "--out", answers)
    assert score(answers, "--out", results).exit_code == 0
    passes = defaultdict(set)
    for each in load_rows(results):
        passes[each["model"]].add(each["outcome"] == "pass")
    assert passes == {"solution": {True}, **{name: {False} for name in names}}


def test_a_file_of_something_else_is_refused(tmp_path):
    run = gaugeblock("baselines", "--tasks", write_rows(tmp_path / "a.jsonl", [{"prompt": "hello"}]))
    assert (run.exit_code, "line 1 is no task" in run.stderr) == (1, True)
