import json
import shutil

import pytest

from tests.support.commands import gaugeblock, load_rows, write_rows
from tests.support.samples import ROOT

PICTURE = "data:image/png;base64,AAAA"


def test_files_become_one_data_set_that_can_be_scored_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests/support/cube.step", tmp_path)
    content = [{"type": "image_url", "image_url": {"url": PICTURE}}, {"type": "text", "text": "This."}]
    write_rows(
        tmp_path / "own.jsonl", [{"prompt": [{"role": "user", "content": content}], "label": "cube.step"}]
    )
    gaugeblock("tasks", "design", "-n", 1, "-o", "design.jsonl")

    assert gaugeblock("tasks", "nemo-gym", "design.jsonl", "own.jsonl", "-o", "gym.jsonl").exit_code == 0

    [exported], (design, own) = load_rows(tmp_path / "design.jsonl"), load_rows(tmp_path / "gym.jsonl")
    assert design["responses_create_params"] == {"input": exported["prompt"]}
    assert (design["id"], design["level"]) == (exported["id"], 1)
    assert json.loads(design["label"]) == json.loads(exported["label"])
    assert json.loads(own["label"]) == {"kind": "shape", "reference": str(tmp_path / "cube.step")}
    assert own["responses_create_params"]["input"][0]["content"] == [
        {"type": "input_image", "image_url": PICTURE, "detail": "auto"},
        {"type": "input_text", "text": "This."},
    ]


@pytest.mark.parametrize(
    ("label", "output", "cause"),
    [
        ({"original": "hello"}, "gym.jsonl", "line 1: a roundtrip task needs two roles"),
        ("absent.step", "gym.jsonl", "absent.step"),
        ("plate-01", "tasks.jsonl", "is also an input"),
    ],
)
def test_what_gym_could_not_score_is_refused_before_anything_is_written(tmp_path, label, output, cause):
    tasks = write_rows(tmp_path / "tasks.jsonl", [{"prompt": "Go.", "label": label}])
    refused = gaugeblock("tasks", "nemo-gym", tasks, "-o", tmp_path / output)
    assert refused.exit_code == 1
    assert cause in refused.output
    assert not (tmp_path / "gym.jsonl").exists()
