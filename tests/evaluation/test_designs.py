import json

import pytest

from gaugeblock import Client
from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.requirements import load
from gaugeblock_evaluation.validation.design import trial
from tests.support.commands import gaugeblock, load_rows, words
from tests.support.designs import DISC, EXAMPLES, NEEDS, WASHER, box
from tests.support.parts import BRACKET, bracket
from tests.support.sampling import sampled, sized


@pytest.fixture
def needs(tmp_path):
    (path := tmp_path / "needs.json").write_text(json.dumps(NEEDS))
    return path


def test_one_answer_is_inspected_and_drawn(score, needs, tmp_path):
    (answer := tmp_path / "answer.py").write_text(DISC)
    output = words(score(answer, "--requirements", needs, "--drawing", tmp_path / "a.svg").output)
    assert "Reward 0.25 (partial)" in output
    assert "bolt: 0 found" in (tmp_path / "a.svg").read_text()


def test_rows_hold_requirements_or_name_them_or_take_the_flags(results_of, needs):
    given = [{"requirements": NEEDS}, {"requirements": json.dumps(NEEDS)}, {"requirements": needs.name}, {}]
    results = results_of(
        [{"model": "a", "completion": DISC, **each} for each in given], "--requirements", needs
    )
    rows = load_rows(results)
    assert [(row["kind"], row["reward"]) for row in rows] == [("design", 0.25)] * 4
    assert len({row["requirements_digest"] for row in rows}) == 1
    figures = json.loads(gaugeblock("report", results, "--json").stdout)["kinds"]["design"]["models"][0][
        "figures"
    ]
    assert (figures["pass"], figures["requirements_met"]) == (0, 0.5)


def test_a_resume_notices_that_the_requirements_changed(score, results_of, needs, tmp_path):
    results = results_of([{"completion": WASHER, "requirements": needs.name}])
    needs.write_text(json.dumps(NEEDS[:1]))
    assert score(tmp_path / "results-answers.jsonl", "--out", results).exit_code == 1


def test_lazy_answers_show_a_leak(embedded, tmp_path):
    leaky = [
        {"check": "size", "x": 40, "y": 30, "z": {"min": 5, "max": 8}},
        {"check": "keep_out", "region": {"code": "result = cq.Workplane().cylinder(50, 5)"}},
        {"check": "filled", "region": box([10, -5, 0], [15, 5, 5])},
        {"check": "wall", "min": 2},
    ]
    (path := tmp_path / "leaky.json").write_text(json.dumps(leaky))
    run = gaugeblock(
        "baselines", "--requirements", path, "--url", embedded.url, "--out", tmp_path / "lazy.jsonl"
    )
    assert run.stderr == "Warning: the block less keep-outs passes. Add a requirement that it fails.\n"
    assert "bounding block 0.75 partial keep_out" in words(run.stdout)
    names = [row["model"] for row in load_rows(tmp_path / "lazy.jsonl")]
    assert names == ["speck", "bounding block", "hollow shell", "block less keep-outs"]


@pytest.mark.parametrize("example", sampled(EXAMPLES, 1), ids=lambda path: path.parent.name)
def test_no_lazy_answer_passes_an_example(embedded, example):
    run = gaugeblock("baselines", "--requirements", example, "--url", embedded.url)
    assert ("speck" in run.stdout, run.stderr, run.exit_code) == (True, "", 0)


@pytest.mark.parametrize("suffix", sampled([".yaml", ".toml", ".json"], 1))
def test_a_part_meets_its_description_and_a_changed_one_does_not(client, tmp_path, suffix):
    (part := tmp_path / "bracket.py").write_text(BRACKET)
    assert gaugeblock("describe", part, "--out", (out := tmp_path / f"bracket{suffix}")).exit_code == 0
    assert {"size", "volume", "holes", "wall", "through_holes"} <= {each.check for each in load(out)}
    assert client.score_design(BRACKET, out).outcome == "pass"
    assert "holes" in client.score_design(bracket(bore=None), out).failed_checks
    assert "--overwrite" in gaugeblock("describe", part, "--out", out).stderr


def test_the_proof_has_cases_on_both_sides_of_every_check():
    cases = trial.all_cases()
    assert len({json.dumps(case.submission()) for case in cases}) >= 1500
    assert {(case.check, case.claim.holds) for case in cases} == {
        (name, side) for name in CHECKS for side in (True, False)
    }


def test_the_proof_holds(embedded):
    run = gaugeblock("validate", "--kind", "design", "--sample", sized(56, 9999), "--url", embedded.url)
    assert run.exit_code == 0, run.output


def test_the_proof_fails_a_lenient_scorer(embedded):
    class Lenient(Client):
        def score_many(self, submissions):
            loosened = (
                {**each, "requirements": [each["requirements"][0] | {"tolerance": 0.11}]}
                for each in submissions
            )
            return super().score_many(loosened)

    cases = [case for case in trial.all_cases() if (case.check, case.claim.family) == ("holes", "diameter")][
        :2
    ]
    with Lenient(embedded.url) as lenient:
        assert [each.error for each in trial.run_trial(cases, lenient).mistakes] == ["false_pass"]
