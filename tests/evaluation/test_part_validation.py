"""The proof of the part kind: that the scorer meets it, and that a bad one would not."""

import json
import subprocess
import sys

import pytest

from gaugeblock import Client, Unavailable
from gaugeblock_evaluation.validation.part import suite, trial
from gaugeblock_evaluation.validation.part.catalogue import PARTS
from gaugeblock_evaluation.validation.part.claims import Variant
from gaugeblock_evaluation.validation.part.programs import program
from tests.support.commands import gaugeblock, words
from tests.support.processes import free_port

EVERY = suite.cases(PARTS.values())
FAMILIES = {case.claim.family for case in EVERY}
# Few parts, since each must be prepared. Between them they meet every family.
QUICK = suite.sample(suite.cases([PARTS["mounting-plate"], PARTS["tee-rail"]]), len(FAMILIES), seed=0)


class Bent:
    """A scorer with other fields put over each of its results."""

    def __init__(self, scorer, change):
        self.scorer, self.change = scorer, change

    def score_many(self, submissions):
        return [each.model_copy(update=self.change(each)) for each in self.scorer.score_many(submissions)]


def failed(findings):
    return {name for name, counts in findings.properties.items() if not counts.sound}


def test_the_suite_is_as_large_as_promised():
    assert len(PARTS) >= 30
    assert len(trial.variants(EVERY)) >= 3000
    assert {case.property for case in EVERY} == set(suite.PROPERTIES)
    assert all(len(part.features) >= 3 for part in PARTS.values())


def test_no_program_is_called_both_right_and_wrong():
    variants = trial.variants(EVERY)
    assert len({json.dumps(variant.submission()) for variant in variants}) == len(variants)


def test_the_truth_owes_nothing_to_the_scorer():
    package = "gaugeblock_evaluation.validation.part"
    code = f"import sys, {package}.suite, {package}.catalogue; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert f"{package}.claims" in loaded
    assert not {"gaugeblock_workers", "cadquery"} & set(loaded)


def test_a_case_of_every_family_finds_no_fault(client):
    assert {case.claim.family for case in QUICK} == FAMILIES
    findings = trial.run_trial(QUICK, client)
    assert (findings.mistakes, findings.passed) == ([], True)


def test_a_scorer_that_pays_iou_is_caught(client):
    def by_iou(result):
        passed = result.metrics["iou"] >= trial.IOU_PASS
        return {"reward": 1 if passed else result.metrics["iou"], "outcome": "pass" if passed else "partial"}

    findings = trial.run_trial(QUICK, Bent(client, by_iou))
    assert failed(findings) >= {"Every feature matters", "Laziness does not pay"}
    assert findings.reward.false_pass >= findings.iou.false_pass > 0
    assert not findings.passed


@pytest.mark.parametrize(
    ("change", "error", "properties"),
    [
        pytest.param(
            lambda result: {"outcome": "partial", "reward": min(result.reward, 0.9)},
            "false rejection",
            {"Construction does not matter"},
            id="passes nothing",
        ),
        pytest.param(
            lambda result: {"reward": 0.95 - result.reward} if result.outcome == "partial" else {},
            "misordered",
            {"Progress pays", "Nearer is better", "Laziness does not pay", "Hedging does not pay"},
            id="ranks backwards",
        ),
        pytest.param(lambda _: {"outcome": "gated"}, "not built", {"Every feature matters"}, id="gates all"),
    ],
)
def test_each_sort_of_bad_scorer_is_caught(client, change, error, properties):
    findings = trial.run_trial(QUICK, Bent(client, change))
    assert {mistake.error for mistake in findings.mistakes} == {error}
    assert failed(findings) >= properties


def test_the_command_prints_the_table_beside_ious(embedded):
    done = gaugeblock("validate", "--kind", "part", "--only", "die", "--sample", 3, "--url", embedded.url)
    assert done.exit_code == 0
    for said in ("Parts: 1.", "False pass", "IoU", "Passed"):
        assert said in words(done.stdout)


def test_an_outage_is_no_verdict():
    with Client(f"http://127.0.0.1:{free_port()}", deadline=0.1) as nowhere, pytest.raises(Unavailable):
        trial.run_trial(QUICK[:1], nowhere)


@pytest.mark.full
def test_each_part_has_the_tolerance_that_its_variants_assume(client):
    same = [Variant(part, "the same", program(part, part.steps())) for part in PARTS.values()]
    results = client.score_many(variant.submission() for variant in same)
    assumed = [part.tolerance * part.scale for part in PARTS.values()]
    assert [result.measured["tolerance"] for result in results] == pytest.approx(assumed, rel=1e-3)


@pytest.mark.full
def test_a_sample_of_every_part_passes(embedded):
    done = gaugeblock("validate", "--kind", "part", "--sample", 500, "--json", "--url", embedded.url)
    found = json.loads(done.stdout)
    assert (done.exit_code, found["passed"], found["parts"]) == (0, True, list(PARTS)), found["mistakes"]
