"""Task files, as they are written and as other tools save them again."""

import json
import shutil

import pyarrow.parquet
import pytest

from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.task_files import read_tasks
from gaugeblock.trainers.task_labels import label_of
from tests.support.commands import write_rows
from tests.support.shapes import CUBE_STEP

ASK = [{"role": "user", "content": "A cube\u2028please"}]
ROW = {"id": "7", "prompt": ASK, "label": '{"spec": "plate-01"}', "level": 1}


@pytest.mark.parametrize(
    "changed",
    [
        {"id": 7},
        {"id": " 7 ", "tier": None, "note": float("nan")},
        {"prompt": ASK[0]["content"]},
        {"prompt": json.dumps(ASK)},
        {"prompt": [{"role": "user", "content": [{"type": "text", "text": ASK[0]["content"]}]}]},
        {"prompt": [{**ASK[0], "role": "User", "name": None}]},
        {"label": {"spec": "plate-01", "reference": None}},
        {"label": "plate-01"},
    ],
)
def test_other_spellings_are_the_same_task(tmp_path, changed):
    path = tmp_path / "tasks.jsonl"
    path.write_text(f"\ufeff\r\n{json.dumps(ROW | changed, ensure_ascii=False)} \r\n\r\n", "utf-8")
    [task] = read_tasks(path)
    assert (task.id, task.prompt, task.columns) == ("7", ASK, {"level": 1})
    assert label_of(task) == {"kind": "cad", "spec": "plate-01"}


def test_parts_lose_the_nulls_of_a_merged_schema(tmp_path):
    parts = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}},
        {"type": "text", "text": "It"},
    ]
    padded = [{"text": None, "image_url": None} | part for part in parts]
    [task] = read_tasks(write_rows(tmp_path / "t", [ROW | {"prompt": [{"role": "user", "content": padded}]}]))
    assert task.prompt[0]["content"] == parts


def test_files_are_found_beside_the_task_file(tmp_path):
    (tmp_path / "needs").mkdir()
    cube = shutil.copy(CUBE_STEP, tmp_path / "needs/cube.step")
    (tmp_path / "needs/a.yaml").write_text("- {check: inside, region: cube.step}")
    rows = [{"prompt": "A cube", "label": label} for label in ("needs/cube.step", "needs/a.yaml")]
    shape, design = map(label_of, read_tasks(write_rows(tmp_path / "tasks.jsonl", rows)))
    assert shape["reference"] == design["requirements"][0]["region"] == str(cube)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("{'id': 1}", "is not JSON"),
        ([ROW], "is not an object"),
        ({"completion": "x", "prompt": ASK}, "has no `label`; its columns are completion, prompt"),
        (ROW | {"label": None}, "`label` is empty"),
        (ROW, "the id '7' is also on line 1"),
        (ROW | {"prompt": " "}, "not empty"),
        (ROW | {"prompt": [*ASK, {"role": "assistant", "content": "x"}]}, "should end with a user's"),
        (ROW | {"prompt": [{"from": "human", "value": "x"}]}, "`role` should be"),
        (ROW | {"prompt": [{"role": "user", "content": [{"type": "image"}]}]}, "`text` or `image_url`"),
        (ROW | {"id": 8, "label": {"spec": "plate-01", "scorrer": "0.5.0"}}, "scorrer: unknown field"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, row, said):
    with pytest.raises(BadTasks, match=f"tasks.jsonl, line 2: .*{said}"):
        list(map(label_of, read_tasks(write_rows(tmp_path / "tasks.jsonl", [ROW, row]))))


def test_a_bad_parquet_file_is_named_with_its_row(tmp_path):
    path = tmp_path / "tasks.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"prompt": ["a", "b"], "label": ["plate-01", None]}), path)
    with pytest.raises(BadTasks, match=r"tasks\.parquet, row 2: `label` is empty"):
        read_tasks(path)
    with pytest.raises(BadTasks, match=r"cannot read .*tasks\.parquet: .*not a parquet file"):
        read_tasks(write_rows(path, [ROW]))
