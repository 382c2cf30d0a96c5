import base64
import io
import json
import shutil

import pyarrow.json
import pytest
from PIL import Image

from gaugeblock import Reference
from gaugeblock.trainers.trl import make_reward
from gaugeblock_evaluation.own_parts import rows as own_rows
from gaugeblock_evaluation.own_parts.drafts import Draft
from gaugeblock_evaluation.own_parts.splits import splits_of
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.shapes import CUBE, CUBE_STEP, HALF

STEP = CUBE_STEP.read_text()
CORNERS = ["0 0 0", "9 0 0", "0 9 0", "0 0 9"]
FACET = "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n"
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
STL = f"solid t\n{''.join(FACET.format(*(CORNERS[i] for i in face)) for face in FACES)}endsolid t\n"


def picture(form="PNG"):
    Image.new("RGB", (4, 4), "red").save(content := io.BytesIO(), form)
    return content.getvalue()


@pytest.fixture
def folder(tmp_path):
    def filled(files):
        for name, content in files.items():
            (path := tmp_path / "parts" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "parts"

    return filled


@pytest.fixture
def make(embedded):
    def made(source, *options):
        done = gaugeblock("tasks", "from", source, "--url", embedded.url, "--split", "all", *options)
        return {row["id"]: row for row in map(json.loads, done.stdout.splitlines())}, done

    return made


def test_a_task_file_stands_alone(folder, make, embedded, results_of, tmp_path):
    parts = folder(
        {"Cube.STEP": STEP, "cube.txt": "\ufeffA cube.\r\n", "a/h.py": HALF, "a/h.png": picture("JPEG")}
    )
    make(parts, "--align", "translate", "--tolerance", 0.2, "-o", out := tmp_path / "tasks.jsonl")
    shutil.rmtree(parts)
    cube, half = rows = load_rows(out)
    assert (cube["id"], cube["solution"], half["id"], half["solution"]) == ("Cube", None, "a/h", HALF)
    assert cube["prompt"][1] == {"role": "user", "content": [{"type": "text", "text": "A cube."}]}
    url = f"data:image/jpeg;base64,{base64.b64encode(picture('JPEG')).decode()}"
    assert half["prompt"][1]["content"][0] == {"type": "image_url", "image_url": {"url": url}}
    assert json.loads(half["label"]) == {
        "kind": "part",
        "align": "translate",
        "tolerance": 0.2,
        "reference": {"code": HALF},
    }
    assert pyarrow.json.read_json(out).num_rows == 2

    moved = "result = cq.Workplane().box(10, 10, 10)"
    right, wrong = make_reward(url=embedded.url)(
        completions=[moved] * 2, label=[row["label"] for row in rows]
    )
    assert wrong < right == 1
    results = load_rows(results_of([row | {"completion": moved} for row in rows]))
    assert [row["reward"] for row in results] == [right, wrong]


def test_what_is_left_out_is_listed_with_its_reason(folder, make):
    reasons = {
        "bare.step": (STEP, "no prompt or picture"),
        "junk.step": ("not STEP", "STEP"),
        "raises.py": ("raise ValueError('\\x1b[2J')", "ValueError"),
        "mesh.stl": (STL, "an STL has no faces"),
        "blank.step": (STEP, "blank.txt is empty"),
        "torn.step": (STEP, "torn.png is damaged"),
        "orphan.md": ("A part.", "no .step"),
        "native.sldprt": ("", "export it as STEP"),
    }
    files = {name: content for name, (content, _) in reasons.items()} | {"blank.txt": " ", "._a.step": ""}
    files |= dict.fromkeys(("junk.txt", "raises.txt", "mesh.txt", "b.txt", "one/prompt.txt"), "A part.")
    files |= {
        "torn.png": picture()[:45],
        "one/model.step": STEP,
        "one/model.py": CUBE,
        "b.step": STEP,
        "b.py": HALF,
    }
    rows, done = make(folder(files))
    assert {id: row["solution"] for id, row in rows.items()} == {"b": None, "one/model": CUBE}
    assert rows["b"]["prompt"][1]["content"] == "A part."
    said = dict(line.split(": ", 2)[1:] for line in done.stderr.splitlines()[:-1])
    for name, (_, reason) in reasons.items():
        assert reason in said.pop(f"left out {name}")
    assert list(said) == ["b.step"]
    assert ("8 left out" in done.stderr, "\x1b" in done.stderr, done.exit_code) == (True, False, 0)


def test_a_shape_may_be_an_stl(folder, make):
    parts = folder({"mesh.stl": STL, "mesh.bmp": picture("BMP")})
    assert make(parts)[1].exit_code == 1
    rows, done = make(parts, "--kind", "shape", "--link")
    assert json.loads(rows["mesh"]["label"]) == {"kind": "shape", "reference": str(parts / "mesh.stl")}
    assert rows["mesh"]["prompt"][1]["content"][0]["image_url"]["url"].startswith(
        "data:image/png;base64,iVBOR"
    )
    assert "only a picture" in done.stderr


def test_an_index_lists_parts(folder, make):
    index = """ID;File;Prompt;Image;Split;Level;Tolerance;Material;Spec
00000007;cad\\cube.step;"A cube;
see notes.txt";;Test;2;0,5;steel;ISO 2768
;cad/cube.step;;;;;;;
;cad/cube.step;cad/cube.txt;a.png;;;;;
00000007;cad/cube.step;Again;;;;;;
;gone.step;A part;;;;;;
;cad/cube.step;A part;;val;;;;
;cad/cube.step;A part;;;;-1;;
"""
    parts = folder({"index.csv": index, "cad/cube.step": STEP, "cad/cube.txt": "Beside.", "a.png": picture()})
    rows, done = make(parts / "index.csv", "--test-share", 0)
    assert {id: (row["split"], row["prompt"][1]["content"][-1]["text"]) for id, row in rows.items()} == {
        "00000007": ("test", "A cube;\nsee notes.txt"),
        "cad/cube": ("test", "Beside."),
        "cad/cube#2": ("test", "Beside."),
    }
    first = rows["00000007"]
    assert (first["level"], first["Material"], first["Spec"]) == (2, "steel", "ISO 2768")
    assert json.loads(first["label"])["tolerance"] == 0.5
    for said in ("line 6: its id", "line 7: reference: cannot read", "line 8: split", "step): tolerance"):
        assert said in done.stderr


def test_an_indexs_columns_cannot_change_how_an_answer_is_scored(make, tmp_path, results_of):
    row = {"code": CUBE, "prompt": "A cube.", "spec": "plate-01", "label": "good", "completion": "old"}
    [task] = make(write_rows(tmp_path / "index.jsonl", [row]))[0].values()
    assert (task["input_label"], task["input_completion"]) == ("good", "old")
    [result] = load_rows(results_of([task | {"completion": task["solution"]}]))
    assert (result["kind"], result["outcome"]) == ("part", "pass")


def test_splits_are_written_apart(folder, make):
    parts = folder({"cube.step": STEP, "cube.txt": "A cube."})
    assert list(make(parts, "--test-share", 1, "--split", "test")[0]) == ["cube"]
    done = make(parts, "--test-share", 1, "--split", "train")[1]
    assert (done.exit_code, "no task is in the train split" in done.stderr) == (1, True)


def splits(references, share):
    drafts = [Draft(str(n), str(n), Reference(**each), None, "", None) for n, each in enumerate(references)]
    return list(splits_of(drafts, share).values())


def test_a_split_depends_on_the_reference_alone():
    programs = [{"code": f"result = box({number})"} for number in range(500)]
    whole = splits(programs, 0.2)
    assert 75 < whole.count("test") < 125
    assert splits(programs[::-3], 0.2) == whole[::-3]


@pytest.mark.parametrize(
    "copies",
    [
        [{"step": STEP}, {"step": STEP.replace("\n", "\r\n").replace("Open CASCADE", "Mine")}],
        [{"code": CUBE}, {"code": f"# it's mine\r\n{CUBE.replace(', ', ',')}\r\n"}],
        [
            {"stl": base64.b64encode(text.encode()).decode()}
            for text in (STL, STL.replace("solid t", "solid u"))
        ],
        [{"stl": base64.b64encode(mark * 80 + b"\1\0\0\0" + bytes(50)).decode()} for mark in (b"a", b"b")],
    ],
)
def test_copies_of_a_part_share_a_split(copies):
    assert copies[0] != copies[1]
    assert all(len({*splits(copies, share / 200)}) == 1 for share in range(200))


def test_a_row_that_could_not_be_read_back_is_left_out(folder, make, monkeypatch):
    monkeypatch.setattr(own_rows, "_MOST_BYTES", len(STEP))
    parts = folder({"cube.step": STEP, "cube.txt": "A cube."})
    assert "pass --link" in make(parts)[1].stderr
    assert list(make(parts, "--link")[0]) == ["cube"]


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["--kind", "design"], 2, "--kind: should be shape or part"),
        (["--kind", "shape", "--tolerance", 1], 2, "--tolerance: is not for the shape kind"),
        (["--align", "unit-box"], 2, "--align"),
        (["--test-share", "nan"], 2, "between 0 and 1"),
        (["-o", "parts/cube.txt"], 1, "is also the input"),
    ],
)
def test_a_wrong_option_is_told_once(folder, make, monkeypatch, tmp_path, options, code, cause):
    monkeypatch.chdir(tmp_path)
    parts = folder({"cube.step": STEP, "cube.txt": "A cube."})
    done = make(parts, *options)[1]
    assert (done.exit_code, words(done.stderr).count(cause)) == (code, 1)
    assert (parts / "cube.txt").read_text() == "A cube."
