"""Answers in folders, references by id, bad references, and results as input."""

import json
import shutil
from pathlib import Path

import pytest

from gaugeblock import Result, Unavailable
from gaugeblock_evaluation.answers import Choices
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.path_patterns import PathPattern
from gaugeblock_evaluation.scoring import FileRun
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.samples import RIGHT, roundtrip
from tests.support.shapes import CUBE, CUBE_STEP, HALF

ANSWERS, PARTS = "runs/{model}/{id}/answer.py", "parts/{id}.step"
STEP = CUBE_STEP.read_text()
OUT = Path("out.jsonl")


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    write({"parts/007.step": STEP, "parts/008.step": STEP})


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def answer(model, program, ids=("007", "008")):
    write({f"runs/{model}/{name}/answer.py": program for name in ids})


def column(path, *names):
    return [tuple(map(row.get, names)) if names[1:] else row.get(names[0]) for row in load_rows(Path(path))]


def numbering(path):
    return [(stamp["row"], stamp["rows"]) for stamp in column(path, "gaugeblock")]


@pytest.mark.parametrize("references", [PARTS, "parts", "parts/{ID}.*"])
def test_a_folder_is_paired_by_id(score, references):
    answer("a", f"\ufeff{CUBE}\r\n")
    answer("gpt [b] é", HALF)
    write({"runs/a/007/log.txt": "", "runs/a/.ipynb_checkpoints/answer.py": "", "parts/007.png": ""})
    done = score(ANSWERS, "--reference", references, "--out", OUT)
    assert (done.exit_code, done.stderr) == (0, "4 of 4 scored.\n")
    assert column(OUT, "id", "task_id", "model", "reward", "answer_file") == [
        (name, name, model, reward, f"{model}/{name}/answer.py")
        for name in ("007", "008")
        for model, reward in (("a", 1), ("gpt [b] é", 0.5))
    ]


@pytest.mark.parametrize(
    ("pattern", "name", "values"),
    [
        ("{id}_{sample:d}.py", "big_nut_12.py", {"id": "big_nut", "sample": "12"}),
        ("{id:d}_*.step", "0007_9f_step_000.step", {"id": "0007"}),
        ("{id}/{id}.*", "m4.5/m4.5.py", {"id": "m4.5"}),
        ("[x]?/{id}.py", "[x]?/cafe\u0301.py", {"id": "café"}),
        ("{id}/{id}.py", "a/b.py", None),
    ],
)
def test_a_pattern_reads_names(pattern, name, values):
    write({f"found/{name}": ""})
    found = [match.values for match in PathPattern.parse(Path("found", pattern)).matches()]
    assert found == ([values] if values else [])


def test_a_name_that_can_be_read_in_two_ways_is_not_guessed():
    write({"gpt_4_007.py": ""})
    with pytest.raises(BadFile, match="its model may be 'gpt_4' or 'gpt'"):
        list(PathPattern.parse(Path("{model}_{id}.py")).matches())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run/{model}/{id}/answer.py", "--reference", PARTS], "no answer fits run/{model}"),
        (["runs", "--reference", PARTS], "say where they are, as in 'runs/{model}/{id}/answer.py'"),
        ([ANSWERS, "--reference", "part/{id}.step"], "no .step, .stp, .py or .stl file fits part/{id}.step"),
        ([ANSWERS, "--reference", "parts/{name}.step"], "has no {name} to pair its answers by"),
        (["runs/{model/{id}/answer.py", "--reference", PARTS], "a brace that is no placeholder"),
        ([ANSWERS], "need --reference"),
        (["runs/a/007/answer.py", "--reference", PARTS], "should be one file"),
        ([ANSWERS, "--reference", PARTS, "--out", "parts/008.step", "--overwrite"], "is also the input"),
        (
            [ANSWERS, "--reference", PARTS, "--out", "runs/a/007/answer.py", "--overwrite"],
            "is also the input",
        ),
    ],
)
def test_a_wrong_command_is_told_once(score, arguments, cause):
    answer("a", CUBE)
    done = score(*arguments)
    assert (done.exit_code in (1, 2), done.stdout, cause in words(done.stderr)) == (True, "", True)


def test_files_that_are_missing_or_unreadable_are_named(score):
    answer("a", CUBE)
    answer("b", CUBE.encode("utf-16"), ["007"])
    answer("c", "")
    write({"parts/009.step": STEP})
    done = score(ANSWERS, "--reference", PARTS, "--out", OUT)
    assert done.stderr.splitlines() == [
        "runs/b/007/answer.py: the file is not UTF-8; save it as UTF-8",
        "No answer was found to 1 task(s): 009.",
        "b has no answer to 1 task(s): 008.",
        "4 of 5 scored, 1 bad line(s).",
    ]
    assert column(OUT, "model", "outcome")[:3] == [("a", "pass"), ("b", None), ("c", "no_code")]


def test_a_reference_among_its_answers_is_no_answer(score):
    write({"tasks/1/truth.py": CUBE, "tasks/1/a.py": HALF})
    score("tasks/{id}/{model}.py", "--reference", "tasks/{id}/truth.py", "--out", OUT)
    assert column(OUT, "model", "reward") == [("a", 0.5)]


def test_plates_and_designs_come_from_folders_too(score):
    write({"plates/L1/plate-01.md": f"```python\n{RIGHT}\n```", "designs/cube.py": HALF})
    write({"needs/cube.yaml": "- {check: size, z: 5}"})
    score("plates/{tier}/{spec_id}.md", "--out", OUT)
    score("designs", "--requirements", "needs", "--out", "designs.jsonl")
    assert column(OUT, "kind", "tier", "reward") == [("cad", "L1", 1)]
    assert column("designs.jsonl", "kind", "id", "reward") == [("design", "cube", 1)]


def test_rows_are_paired_by_their_columns(score):
    write({"answers.csv": f'id,completion\n007,"{HALF}"\n,"{HALF}"\n', "parts/007.py": HALF})
    done = score("answers.csv", "--reference", "parts", "--out", OUT)
    assert column(OUT, "reward") == [0.5, None]  # the STEP file, and not the program beside it
    assert "line 3: id: is needed, since --reference is found by it" in done.stderr


@pytest.mark.parametrize("content", ["hello", None])
@pytest.mark.parametrize("remedy", ["mend it", "remove it", "remove its answers"])
def test_a_bad_reference_is_told_once_and_blocks_no_resume(score, content, remedy):
    for model in "abc":
        answer(model, HALF, ["006", "007"])
    write({"parts/006.step": content} if content else {})
    done = score(ANSWERS, "--reference", PARTS, "--out", OUT)
    [told] = [line for line in done.stderr.splitlines() if "006" in line]
    assert told.startswith("Task 006 (parts/006.step) is dropped for every model: reference: ")
    assert (done.exit_code, "3 of 6 scored, 3 dropped for 1 bad reference(s)." in done.stderr) == (3, True)
    assert [Result.model_validate(row).bad_reference for row in load_rows(OUT)] == [True] * 3 + [False] * 3

    before = column(OUT, "timing")[3:]
    Path("parts/006.step").unlink(missing_ok=True)
    write({"parts/006.step": STEP} if remedy == "mend it" else {})
    for model in "abc" if remedy == "remove its answers" else ():
        shutil.rmtree(f"runs/{model}/006")
    done = score(ANSWERS, "--reference", PARTS, "--out", OUT)
    first = {"mend it": [0.5] * 3, "remove it": [None] * 3, "remove its answers": []}[remedy]
    assert (column(OUT, "reward"), done.exit_code) == (first + [0.5] * 3, 3 if None in first else 0)
    assert column(OUT, "timing")[-3:] == before
    assert numbering(OUT) == [(row + 1, len(first) + 3) for row in range(len(first) + 3)]


def test_bad_references_in_rows_are_told_apart(score):
    rows = [{"completion": CUBE, "reference": {"step": text}} for text in ("one", "two", "one")]
    done = score(write_rows(Path("answers.jsonl"), rows))
    assert [line.partition(" is dropped")[0] for line in done.stderr.splitlines()] == [
        "The task of answers.jsonl, line 1",
        "The task of answers.jsonl, line 2",
        "0 of 3 scored, 3 dropped for 2 bad reference(s).",
    ]


@pytest.mark.parametrize("mended", [False, True])
def test_a_reference_that_once_ran_out_of_time_is_tried_again_or_may_be_mended(score, mended):
    answer("a", CUBE, ["007"])
    answer("b", HALF, ["007"])
    score(ANSWERS, "--reference", PARTS, "--out", OUT)
    first, second = load_rows(OUT)
    errors = [{"field": "reference", "message": "took too long"}]
    write_rows(OUT, [first, second | {"status": "invalid", "reward": None, "errors": errors}])
    write({"parts/007.step": f"{STEP}\n"} if mended else {})
    assert score(ANSWERS, "--reference", PARTS, "--out", OUT).exit_code == 0
    assert column(OUT, "reward") == [1, 0.5]


def test_a_new_model_is_scored_in_its_places_and_a_changed_answer_is_named(score):
    answer("b", HALF)
    score(ANSWERS, "--reference", PARTS, "--out", OUT)
    answer("a", CUBE)
    done = score(Path.cwd() / ANSWERS, "--reference", Path.cwd() / "parts", "--out", OUT)
    assert "2 row(s) were kept" in done.stderr
    assert (column(OUT, "reward"), numbering(OUT)) == ([1, 0.5] * 2, [(row, 4) for row in (1, 2, 3, 4)])

    before = OUT.read_bytes()
    answer("b", CUBE, ["008"])
    done = score(ANSWERS, "--reference", PARTS, "--out", OUT)
    assert (done.exit_code, OUT.read_bytes(), "line 4 (model b, id 008)" in done.stderr) == (1, before, True)


def test_a_run_that_is_stopped_among_inserted_rows_loses_none(client, score):
    trips = [roundtrip(f"message {number}", id=str(number)) for number in range(6)]
    score(answers := write_rows(Path("answers.jsonl"), [trips[5], trips[3]]), "--out", OUT)
    run = FileRun(write_rows(answers, trips), Choices(), client)

    def stop(answer, _):
        if answer.row == 3:
            raise Unavailable("stopped")

    run.on_result = stop
    with pytest.raises(Unavailable):
        run.save(OUT, overwrite=False)
    assert sorted(column(OUT, "id")) == ["0", "1", "3", "5"]
    assert "scoring stopped at row 4 of 6" in words(gaugeblock("report", OUT).stdout)
    assert "4 row(s) were kept" in score(answers, "--out", OUT).stderr
    assert (column(OUT, "id"), numbering(OUT)) == (list("012345"), [(row + 1, 6) for row in range(6)])


@pytest.fixture
def elsewhere(score):
    """Results in another folder than their answers, with files named in each way that there is."""
    keep_out = {"check": "keep_out", "region": "../parts/007.step"}
    write({"needs/half.json": json.dumps([keep_out, {"check": "size", "z": 5}]), "deep/er/.keep": ""})
    rows = [
        {"reference": "../parts/007.step"},
        {"id": "008"},
        {"label": json.dumps({"reference": "../parts/007.step"}), "kind": "shape"},
        {"kind": "design", "requirements": "../needs/half.json"},
        {"kind": "design", "requirements": [keep_out, {"check": "size", "z": 5}]},
    ]
    write_rows(Path("needs/paired.jsonl"), [rows.pop(1) | {"completion": HALF}])
    write_rows(Path("needs/named.jsonl"), [row | {"completion": HALF} for row in rows])
    score("needs/named.jsonl", "--out", out := Path("deep/er/out.jsonl"))
    out.write_text(out.read_text() + score("needs/paired.jsonl", "--reference", PARTS).stdout)
    assert None not in column(out, "reward")
    return out.absolute()


def test_results_are_valid_input_wherever_they_are(score, elsewhere, tmp_path, monkeypatch):
    rewards = column(elsewhere, "reward")
    monkeypatch.chdir(tmp_path)
    for source in (
        elsewhere,
        shutil.copy(elsewhere, "alone.jsonl"),
        shutil.copy("alone.jsonl", "again.jsonl"),
    ):
        assert score(source, "--out", "next.jsonl", "--overwrite").exit_code == 0
        assert column("next.jsonl", "reward") == rewards
        shutil.copy("next.jsonl", "again.jsonl")


def test_results_move_with_their_project(score, elsewhere, tmp_path, monkeypatch):
    rewards = column(elsewhere, "reward")
    monkeypatch.chdir(tmp_path)
    Path("project").rename("moved")
    score("moved/deep/er/out.jsonl", "--out", OUT)
    assert column(OUT, "reward") == [*rewards[:-1], None]  # the last went to standard output


def test_a_flag_overrules_what_results_remember(score):
    answer("a", HALF, ["007"])
    score(ANSWERS, "--reference", "parts/007.step", "--out", OUT)
    write({"half.py": HALF, "other/parts/007.step": STEP.replace("MILLI", "CENTI")})
    options = [], ["--reference", "half.py"], ["--relative-to", "other"]
    assert [json.loads(score(OUT, *each).stdout)["reward"] for each in options] == [0.5, 1, 0.0005]


def test_folders_for_output_are_made(score):
    answer("a", HALF)
    score(ANSWERS, "--reference", PARTS, "--out", "new/er/out.jsonl")
    gaugeblock("report", "new/er/out.jsonl", "--html", "pages/report.html")
    assert column("new/er/out.jsonl", "reward") == [0.5, 0.5]
    assert "too little overlap" in Path("pages/report.html").read_text()
