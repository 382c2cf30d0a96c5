import json
import signal

import pytest

from gaugeblock import Client, Result, Unavailable
from gaugeblock_evaluation import answers as answer_files
from gaugeblock_evaluation import stream
from gaugeblock_evaluation.answers import Choices, read_answers
from gaugeblock_evaluation.resume import ResultsFile
from gaugeblock_evaluation.scoring import FileRun
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.drawings import Drawing, near
from tests.support.processes import GAUGEBLOCK, Process, eventually, free_port
from tests.support.samples import RIGHT, SPEC, TOO_THICK, cad, roundtrip, slow

TRIPS = [roundtrip(f"message number {number}", id=str(number)) for number in range(40)]


@pytest.fixture
def answers(tmp_path):
    return tmp_path / "answers.jsonl"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def verdicts(path):
    return [{**row, "timing": None, "cached": None} for row in load_rows(path)]


def test_one_answer_is_inspected_and_drawn(score, tmp_path):
    answer, drawing = tmp_path / "answer.py", tmp_path / "part.svg"
    answer.write_text(TOO_THICK.replace("rect(60", "rect(40"), "utf-8-sig")
    done = score(answer, "--spec", "plate-01", "--drawing", drawing)
    assert done.exit_code == 0
    for said in (
        "Check Measured Wanted Verdict",
        "R3:thickness 9 mm 6 ± 0.5 FAIL",
        "R2:width 60 mm 60 ± 0.5 pass",
    ):
        assert said in words(done.stdout)
    drawn = Drawing(drawing.read_text(), (-40, -30, -4.5), (40, 30, 4.5))
    assert near(26.75, -3, 33.25, 3) in drawn.filled("front", "missing")
    as_json = score(answer, "--spec", json.dumps(SPEC), "--json", "--scorer", "0.5.0", "--drawing", drawing)
    assert Result.model_validate_json(as_json.stdout).reward == 0.7


def test_a_programs_error_stays_text(score, tmp_path):
    answer = tmp_path / "answer.py"
    answer.write_text(r'raise ValueError("[/bold] [red]x\x1b[2J")')
    done = score(answer, "--spec", "plate-01", "--drawing", tmp_path / "part.svg")
    assert "[/bold] [red]x" in done.stdout
    assert "\x1b" not in done.stdout
    assert "Nothing was built" in (tmp_path / "part.svg").read_text()


def test_rows_keep_their_order_and_columns(results_of):
    rows = load_rows(
        results_of(
            [
                {"meta": {"model": "m"}},
                {
                    "spec_id": "plate-01",
                    "tier": "L1",
                    "completion": TOO_THICK,
                    "reward": 0.25,
                    "checks": {"a": 1},
                },
                {"original": "hello world", "code": "hw", "text": "hello world", "id": 7, "model": "other"},
                {"spec_id": "plate-01", "completion": "", "api_error": "HTTP 502", "reward": 0},
                {"spec": SPEC, "completion": TOO_THICK, "reward": "binary", "original": None, "scorer": None},
                {"spec": SPEC, "completion": "\ud800", "api_error": float("nan"), "metadata": "free text"},
            ]
        )
    )
    assert [(row["model"], row["kind"], row["status"], row["reward"]) for row in rows] == [
        ("m", "cad", "scored", 0.8889),
        ("other", "roundtrip", "scored", pytest.approx(9 / 11)),
        ("m", "cad", "unavailable", None),
        ("m", "cad", "scored", 0),
        ("m", "cad", "scored", 0),
    ]
    first = rows[0]
    assert (first["tier"], first["completion"], first["extraction"]) == ("L1", TOO_THICK, "auto")
    assert (first["input_reward"], first["input_checks"]) == (0.25, {"a": 1})
    assert Result.model_validate(first).failed_checks == ["R3:thickness"]
    assert rows[1]["id"] == "7"
    assert "HTTP 502" in rows[2]["detail"]
    assert (rows[4]["input_metadata"], rows[4]["completion"]) == ("free text", "\ud800")


def test_results_can_be_scored_again_under_other_rules(results_of):
    first = load_rows(results_of([{"completion": TOO_THICK, "reward": 0.5}], "--spec", "plate-01"))
    [row] = load_rows(results_of(first, "--scorer", "0.5.0", name="again"))
    assert (row["scorer"], row["reward"], row["input_scorer"]) == ("0.5.0", 0.9, "0.4.0")
    assert (row["input_reward"], row["input_input_reward"]) == (0.5, 0.8889)


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(score, results_of, answers, out):
    rows = [{"meta": {"model": "m"}}, cad(), roundtrip("one\u2028two\r\n")]
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    answers.write_bytes("\r\n \r\n".join(lines).encode("utf-8-sig"))
    assert score(answers, "--out", out).exit_code == 0
    assert verdicts(out) == verdicts(results_of(rows))


def test_bad_lines_are_named_and_the_rest_are_scored(score, answers, out, monkeypatch):
    monkeypatch.setattr(answer_files, "MAX_ANSWER_BYTES", 1 << 20)
    bad = ["{oops", "[1]", "[" * 100_000, {"note\x1b[2J": 1}, cad(spec="plate-99"), cad("x" * (3 << 20))]
    write_rows(answers, [cad(), "", *bad, roundtrip()])
    done = score(answers, "--out", out)
    assert done.exit_code == 3
    causes = ["not JSON", "not a JSON object", "nests too deeply", "fit no kind", "plate-99", "over 1 MiB"]
    for number, (cause, said) in enumerate(zip(causes, done.stderr.splitlines()[:-1], strict=True), 3):
        assert f"line {number}: " in said
        assert cause in said
    assert "\x1b" not in done.stderr
    assert [row["status"] for row in load_rows(out)] == ["scored", *["invalid"] * 6, "scored"]
    assert score(answers, "--out", out).exit_code == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "no answers"),
        (b"a,b\n1,2\n", "one JSON object a line"),
        ('{"a": 1}\n'.encode("utf-16"), "UTF-8"),
    ],
)
def test_another_sort_of_file_is_refused_whole(score, answers, out, content, cause):
    answers.write_bytes(content)
    done = score(answers, "--out", out)
    assert (done.exit_code, out.exists()) == (1, False)
    assert cause in done.stderr


def test_without_out_the_results_are_printed(score, answers):
    printed = score(write_rows(answers, TRIPS)).stdout.splitlines()
    assert [json.loads(line)["id"] for line in printed] == [row["id"] for row in TRIPS]


@pytest.mark.full
def test_an_interrupted_local_run_resumes(score, answers, out):
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits it ignored

    write_rows(answers, [*TRIPS[:32], slow(60, id="slow"), *TRIPS[32:]])
    command = [*GAUGEBLOCK, "score", str(answers), "--out", str(out), "--slots=1"]
    with Process(command, preexec_fn=heed_interrupts) as run:
        eventually(lambda: out.exists() and out.read_bytes().count(b"\n") >= 32)
        assert run.stop(signal.SIGINT) == 130
        assert "Run the command again to resume" in run.log
        assert "Traceback" not in run.log
    before = out.read_bytes()
    assert len(load_rows(out)) == 32
    write_rows(answers, [*TRIPS[:32], cad(id="slow"), *TRIPS[32:]])
    assert score(answers, "--out", out).exit_code == 0
    assert out.read_bytes().startswith(before)
    assert [row["id"] for row in load_rows(out)] == [row["id"] for row in load_rows(answers)]


@pytest.mark.parametrize(("into_the_row", "kept"), [(0, 20), (5, 20), (200, 20), (-1, 21)])
def test_a_run_resumes_from_a_cut_at_any_byte(score, answers, out, into_the_row, kept):
    score(write_rows(answers, TRIPS), "--out", out)
    whole, lines = verdicts(out), out.read_bytes().splitlines(keepends=True)
    out.write_bytes(b"".join(lines[:20]) + lines[20][:into_the_row])
    assert f"{kept} row(s) were kept" in score(answers, "--out", out).stderr
    assert verdicts(out) == whole


def test_rows_with_other_line_ends_are_not_taken_for_one_torn_row(score, answers, out):
    score(write_rows(answers, TRIPS[:2]), "--out", out)
    out.write_bytes(before := out.read_bytes().replace(b"\n", b"\r"))
    assert (score(answers, "--out", out).exit_code, out.read_bytes()) == (1, before)


def test_mended_and_added_lines_are_scored_and_the_rest_kept(score, answers, out):
    score(write_rows(answers, [TRIPS[0], "{oops", cad(None, api_error="timeout"), TRIPS[1]]), "--out", out)
    before = load_rows(out)
    done = score(write_rows(answers, [TRIPS[0], TRIPS[2], cad(RIGHT), TRIPS[1], TRIPS[3]]), "--out", out)
    after = load_rows(out)
    assert done.exit_code == 0
    assert [(row["id"], row["status"]) for row in after] == [
        (id, "scored") for id in ("0", "2", None, "1", "3")
    ]
    assert (after[0], after[3]) == (before[0], before[3] | {"gaugeblock": after[3]["gaugeblock"]})


@pytest.mark.parametrize(
    ("rows", "options"),
    [([cad(TOO_THICK), TRIPS[0]], []), ([cad(), TRIPS[0]], ["--scorer", "0.5.0"]), ([cad()], [])],
)
def test_a_resume_notices_a_changed_input(score, answers, out, rows, options):
    score(write_rows(answers, [cad(), TRIPS[0]]), "--out", out)
    before = out.read_bytes()
    done = score(write_rows(answers, rows), "--out", out, *options)
    assert (done.exit_code, out.read_bytes()) == (1, before)
    assert "--overwrite" in done.stderr
    assert score(answers, "--out", out, "--overwrite", *options).exit_code == 0
    assert len(load_rows(out)) == len(rows)


def test_a_users_file_is_never_written_over(score, answers, out, tmp_path):
    before = write_rows(answers, TRIPS).read_bytes()
    out.write_text('{"id": "mine"}')
    (tmp_path / "answer.py").write_text(RIGHT)
    assert score(answers, "--out", out).exit_code == 1
    assert score(answers, "--out", answers, "--overwrite").exit_code == 1
    assert score(tmp_path / "answer.py", "--spec", "plate-01", "--drawing", out).exit_code == 1
    assert gaugeblock("baselines", "rev-a", "--out", out).exit_code == 1
    assert (answers.read_bytes(), out.read_text()) == (before, '{"id": "mine"}')


def test_two_runs_cannot_share_a_file(score, answers, out):
    with ResultsFile(out):
        assert "another run is writing" in score(write_rows(answers, TRIPS), "--out", out).stderr


def test_an_outage_stops_the_run_and_writes_no_zero(client, score, answers, out, monkeypatch):
    write_rows(answers, TRIPS)
    monkeypatch.setattr(stream, "_BATCHES_IN_FLIGHT", 1)
    with Client(client.url, deadline=30) as failing:
        run = FileRun(answers, Choices(), failing)

        def lose_the_service(*_):
            failing.close()
            failing.url, failing.deadline = f"http://127.0.0.1:{free_port()}", 0.1

        run.on_result = lose_the_service
        with pytest.raises(Unavailable, match="line 17"):
            run.save(out, overwrite=False)
    assert [row["outcome"] for row in load_rows(out)] == ["compressed"] * 16
    assert score(answers, "--out", out).exit_code == 0
    assert [row["outcome"] for row in load_rows(out)] == ["compressed"] * 40


def test_only_a_window_of_the_input_is_held(client, answers):
    unread = read_answers(write_rows(answers, TRIPS * 25), Choices())
    results = stream.score_in_order(unread, client)
    next(results)
    assert len(list(unread)) == 1000 - 256
    assert len(list(results)) == 255
