import csv

import pyarrow.parquet
import pytest

from tests.support.commands import gaugeblock, write_rows
from tests.support.stored import files, reported, stored_run, stored_shape, unscored


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_parquet(path):
    return pyarrow.parquet.read_table(path).to_pylist()


@pytest.fixture
def exported(tmp_path):
    def export(*runs, command="report"):
        out = tmp_path / "paper" / "tables"
        done = gaugeblock(command, *files(tmp_path, *runs), "--csv", out, "--parquet", out)
        assert done.exit_code == 0, done.stderr
        return out

    return export


def test_answers_are_flat_and_ids_survive(exported):
    odd = {"completion": 'a,"b"\r\nü\ud800', "metadata": {"lab": {"x": 1}, "n": 2}, "task": "mine"}
    rows = [stored_shape("m", 7, 0.5, **odd, seed=2**70, note=1), unscored(stored_shape("m", 8, note="n/a"))]
    out = exported(rows, rows)
    first, second = read_parquet(out / "answers.parquet")
    wanted = {"id": "00000007", "task": "00000007", "input_task": "mine", "passed": False, "metric_iou": 0.5}
    wanted |= {"mistake": "too little overlap", "metadata_lab": '{"x": 1}', "metadata_n": 2, "note": "1"}
    wanted |= {"completion": 'a,"b"\r\nü?', "seed": str(2**70), "reference": "parts/7.step"}
    assert {name: first[name] for name in wanted} == wanted
    assert (second["status"], second["reward"], second["passed"]) == ("unavailable", None, None)
    as_text = read_csv(out / "answers.csv")[0]
    assert (list(as_text), as_text["completion"]) == (list(first), first["completion"])
    assert '"00000007"' in (out / "answers.csv").read_text()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_no_spreadsheet_runs_a_cell(exported, text):
    out = exported([stored_shape("m", 0, completion=text, **{text: -1})])
    [row] = read_csv(out / "answers.csv")
    assert (row["completion"], row[f"'{text}"]) == (f"'{text}", "-1")
    assert read_parquet(out / "answers.parquet")[0]["completion"] == text


def test_tables_hold_the_reports_figures(exported, tmp_path):
    more = {"tier": "easy", "level": 1, "turn_outcomes": ["partial", "pass"]}
    out = exported(stored_run("a", [1, 0.5], **more) * 2, stored_run("b", [0.2, 0.4], **more))
    line, model = reported(*tmp_path.glob("*.jsonl"))[0]["a"], read_parquet(out / "models.parquet")[0]
    assert (model["rank"], model["reward"], model["threshold"]) == (1, 0.75, "0.99")
    assert (model["pass_rate_low"], model["iou_high"]) == (
        line["pass_rate"]["low"],
        line["intervals"]["iou"]["high"],
    )
    counts = {"answers": 6, "models": 2, "tasks": 4, "tiers": 2, "levels": 2, "mistakes": 2, "pass_at_k": 2}
    counts |= {"turns": 4, "features": 2, "dropped_tasks": 0, "notes": 0}
    assert {path.stem: len(read_parquet(path)) for path in out.glob("*.parquet")} == counts
    assert {path.stem: len(read_csv(path)) for path in out.glob("*.csv")} == counts


def test_a_comparison_is_written_too(exported):
    out = exported(stored_run("m", [0.5, 1]), stored_run("m", [1, 1]), command="compare")
    assert [row["difference"] for row in read_parquet(out / "comparison.parquet")] == [0.5, 0.25]
    assert [row["task"] for row in read_csv(out / "comparison_tasks.csv")] == ["00000000", "00000001"]


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_tables_replace_only_tables(tmp_path, form):
    results = write_rows(tmp_path / "r.jsonl", stored_run("a", [1, 0]) + stored_run("b", [1]))
    (mine := tmp_path / f"answers.{form}").write_text("kind,model,completion\n")
    arguments = "report", results, f"--{form}", tmp_path
    assert (gaugeblock(*arguments).exit_code, sorted(tmp_path.iterdir())) == (1, [mine, results])
    assert [gaugeblock(*arguments, *flag).exit_code for flag in (["--overwrite"], [])] == [0, 0]
    assert gaugeblock("report", results, f"--{form}", tmp_path / f"out.{form}").exit_code == 2
