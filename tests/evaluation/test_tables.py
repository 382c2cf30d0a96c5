import csv
import datetime
import json
import shutil

import pyarrow
import pyarrow.parquet
import pytest

from gaugeblock_evaluation import answers as answer_files
from gaugeblock_evaluation.answers import Choices, read_answers
from tests.support.commands import gaugeblock, load_rows, write_rows
from tests.support.designs import NEEDS, WASHER
from tests.support.samples import RIGHT, SPEC, TOO_THICK, roundtrip
from tests.support.shapes import CUBE, CUBE_STEP, HALF

CHAT = [{"role": "user", "content": "a plate"}, {"role": "assistant", "content": f"```python\n{RIGHT}\n```"}]
ROWS = [
    {"id": "00000007", "spec": SPEC, "completion": CHAT, "baseline": True},
    {"id": "1e3", "spec_id": "plate-01", "completion": "", "note": "007"},
    {
        "id": "long",
        "spec_id": "plate-01",
        "completion": f"{TOO_THICK}\n# {'é,' * 100_000}",
        "scorer": "0.5.0",
    },
    {"id": "shape", "reference": {"code": CUBE}, "completion": HALF, "threshold": 0.4},
    {"id": "design", "requirements": NEEDS, "completion": WASHER},
    {"id": "trip", "original": " NA\r\n", "code": "n", "text": " NA\r\n"},
    {"id": "failed", "spec_id": "plate-01", "api_error": "HTTP 502"},
]
VERDICTS = ["pass", "no_code", "partial", "pass", "pass", "compressed", None]


def flat(rows, dump=json.dumps):
    names = dict.fromkeys(name for row in rows for name in row)
    return [
        {name: dump(cell) if isinstance(cell := row.get(name), dict | list) else cell for name in names}
        for row in rows
    ]


def as_csv(path, rows, dump=json.dumps, above="", encoding="utf-8", **dialect):
    with (path := path.with_suffix(".csv")).open("w", newline="", encoding=encoding) as file:
        file.write(above)
        writer = csv.DictWriter(file, flat(rows)[0], **dialect)
        writer.writeheader()
        writer.writerows(flat(rows, dump))
    return path


def as_parquet(path, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path := path.with_suffix(".parquet"))
    return path


def as_array(path, rows):
    (path := path.with_suffix(".json")).write_text(json.dumps(rows, indent=2), "utf-8-sig")
    return path


WRITERS = {
    "array": as_array,
    "lines named .json": lambda path, rows: write_rows(path.with_suffix(".json"), rows),
    "lines named .csv": lambda path, rows: write_rows(path.with_suffix(".csv"), rows),
    "csv": as_csv,
    "data frame": lambda path, rows: as_csv(path, rows, repr),
    "excel": lambda path, rows: as_csv(
        path, rows, above="Run 4;;\r\n\r\n", encoding="utf-8-sig", delimiter=";"
    ),
    "parquet": lambda path, rows: as_parquet(path, flat(rows)),
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def submissions(path):
    return [answer.submission for answer in read_answers(path, Choices())]


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_format_gives_the_same_results_and_resumes(score, tmp_path, out, write):
    answers = write(tmp_path / "answers", ROWS)
    assert score(answers, "--out", out).exit_code == 0
    rows = load_rows(out)
    assert [(row["id"], row["outcome"]) for row in rows] == [
        (row["id"], verdict) for row, verdict in zip(ROWS, VERDICTS, strict=True)
    ]
    assert (rows[0]["completion"], rows[0]["baseline"], rows[1]["note"]) == (CHAT, True, "007")
    assert (rows[2]["completion"], rows[2]["scorer"]) == (ROWS[2]["completion"], "0.5.0")
    assert rows[3]["threshold"] == 0.4
    assert "note" not in rows[0]
    out.write_bytes(b"".join(out.read_bytes().splitlines(keepends=True)[:4]))
    assert (
        "6 of 7 scored, 1 failed model call(s) left unscored. 4 row(s)" in score(answers, "--out", out).stderr
    )
    done = score(write(answers, [ROWS[0] | {"completion": "changed"}, *ROWS[1:]]), "--out", out)
    assert (done.exit_code, "the input or the options changed" in done.stderr) == (1, True)


def test_parquets_own_types_are_read(score, tmp_path, out):
    common = {"completion": CHAT, "when": datetime.datetime(2026, 1, 2), "loss": float("nan"), "raw": b"\xff"}
    rows = [
        {**common, "id": 7, "spec": SPEC, "reference": None, "requirements": None},
        {**common, "reference": {"code": RIGHT}},
        {**common, "reference": {"step": CUBE_STEP.read_text()}},
        {
            **common,
            "requirements": [{"check": "size", "x": 80}, {"check": "holes", "diameter": 6.5, "count": 4}],
        },
    ]
    assert score(as_parquet(tmp_path / "answers", rows), "--out", out).exit_code == 0
    first, *_ = results = load_rows(out)
    assert [row["outcome"] for row in results] == ["pass", "pass", "partial", "pass"]
    assert (first["id"], first["when"][:10], first["raw"], first.get("loss")) == (
        "7",
        "2026-01-02",
        "/w==",
        None,
    )
    [binary] = submissions(
        as_parquet(tmp_path / "binary", [{"spec": "plate-01", "completion": RIGHT.encode()}])
    )
    assert binary["completion"] == RIGHT


def test_cells_are_read_as_people_type_them(tmp_path):
    shutil.copy(CUBE_STEP, tmp_path)
    (path := tmp_path / "answers.csv").write_text(
        "Kind; Reference ;Tolerance;API error;Completion;\npart ;cube.step;0,25;NA;None;\n;;;;;\n"
    )
    [answer] = read_answers(path, Choices())
    assert answer.unscored is None
    assert [answer.submission[name] for name in ("kind", "tolerance", "completion")] == ["part", 0.25, "None"]


def test_bad_rows_are_named_by_their_first_line_and_can_be_mended(score, tmp_path, out, monkeypatch):
    monkeypatch.setattr(answer_files, "MAX_ANSWER_BYTES", 1 << 20)
    good = 'spec,completion\nplate-01,"1\n2"\n'
    bad = ["plate-01,f(1, 2)", 'plate-01,"[{""role"": ""assis"', "plate-99,x", "plate-01", "a," + "x" * 2**20]
    (path := tmp_path / "answers.csv").write_text(good + "\n".join(bad))
    done = score(path, "--out", out)
    causes = ["3 cells for 2 columns", "cut short", "plate-99", "fit no kind", "over 1 MiB"]
    for number, (cause, said) in enumerate(zip(causes, done.stderr.splitlines()[:-1], strict=True), 4):
        assert f"line {number}: " in said
        assert cause in said
    assert done.exit_code == 3
    path.write_text(good + "plate-01,\n" * 5)
    assert "6 of 6 scored. 1 row(s) were kept" in score(path, "--out", out).stderr
    assert "row 2: the row is not a JSON object" in score(as_array(path, [roundtrip(), 1])).stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"spec,completion\r\n", "no answers"),
        ("a.csv", b"plate-01,x\n", "names its columns"),
        ("a.csv", b"spec,completion,Completion\n1,2,3\n", "two columns named 'completion'"),
        ("a.csv", b'spec,completion\nplate-01,x\nplate-01,"x\nplate-01,y\n', "line 3: the row is not CSV"),
        ("a.csv", "spec,completion\nplate-01,é".encode("cp1252"), "UTF-8"),
        ("a.csv", "spec,completion\n".encode("utf-16-le"), "UTF-8"),
        ("a.json", b'[\n{"spec": "plate-01", "completion": ""},\n{"a": 1}', "not a whole JSON array"),
        ("a.json", b"[]", "no answers"),
        ("a.parquet", b"version https://git-lfs", "cannot be read as Parquet"),
        ("a.xlsx", b"PK", "save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_whole(score, tmp_path, out, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = score(tmp_path / name, "--out", out)
    assert (done.exit_code, out.exists()) == (1, False)
    assert cause in done.stderr


@pytest.mark.parametrize("first", ["[INFO] started", '[{"a": 1}]'])
def test_json_lines_that_start_with_a_bracket_are_still_lines(score, tmp_path, first):
    assert "1 of 2 scored" in score(write_rows(tmp_path / "a.json", [first, roundtrip()])).stderr


def test_a_tasks_row_is_scored_as_its_label_says(results_of):
    trip = json.loads(gaugeblock("tasks", "messages").stdout.splitlines()[0])
    shape = json.dumps({"kind": "shape", "reference": {"code": CUBE}, "threshold": 0.4})
    rows = [
        {"id": "a", "label": shape, "completion": HALF},
        {"label": shape, "completion": RIGHT, "spec_id": "plate-01"},
        {**trip, "completion": "<code>x</code>", "receiver": "wrong"},
        {**trip, "completion": "<code>x</code>"},
        {"label": shape.replace("threshold", "treshold"), "completion": HALF},
    ]
    first, plate, wrong, alone, typo = load_rows(results := results_of(rows))
    assert (first["id"], first["kind"], first["outcome"]) == ("a", "shape", "pass")
    assert (plate["kind"], wrong["kind"], wrong["reward"]) == ("cad", "roundtrip", 0)
    assert "needs the receiver's reply" in alone["detail"]
    assert typo["detail"] == "treshold: unknown field"
    [again] = load_rows(results_of(load_rows(results)[:1], "--threshold", 0.9, name="again"))
    assert again["outcome"] == "partial"
