import dataclasses
import json
import subprocess
import sys
from collections import Counter

import pytest

from gaugeblock import Client, Unavailable
from gaugeblock_evaluation.validation import trial
from gaugeblock_evaluation.validation.mutants import KNOWN_LIMITATION, mutants
from gaugeblock_evaluation.validation.oracle import expect
from gaugeblock_evaluation.validation.parts import Target
from gaugeblock_workers.plate import rules
from tests.support.commands import gaugeblock, words
from tests.support.processes import free_port

TARGET = Target(80, 60, 6, 6.5, 10)


@pytest.mark.parametrize(
    ("suite", "total", "wrong", "right"), [("0.4.0", 1230, 600, 600), ("0.5.0", 2366, 1646, 720)]
)
def test_a_suite_has_its_published_size(suite, total, wrong, right):
    every = list(mutants(suite))
    judged = [mutant for mutant in every if mutant.family != KNOWN_LIMITATION]
    assert len(set(every)) == total
    assert Counter(expect(each.part, each.target, suite).right for each in judged) == {
        False: wrong,
        True: right,
    }


@pytest.mark.parametrize(
    ("change", "suite", "failed", "right"),
    [
        ({"thickness": 6.5}, "0.4.0", [], True),
        ({"thickness": 6.51}, "0.4.0", [], None),
        ({"thickness": 6.5}, "0.5.0", ["R3:thickness"], False),
        ({"centre_x": 2}, "0.4.0", ["R7:edge_margin"], False),
        ({"feature": "corner fillets", "corner_size": 3}, "0.4.0", [], True),
        ({"feature": "slot"}, "0.5.0", ["R9:no_other_features"], False),
        ({"feature": "sealed cavity", "thickness": 9}, "0.5.0", ["gate:clean_solid"], False),
    ],
)
def test_the_oracle_knows_the_rules(change, suite, failed, right):
    expected = expect(dataclasses.replace(TARGET.part(), **change), TARGET, suite)
    assert (expected.failed, expected.right) == (failed, right)


def test_the_oracle_loads_nothing_of_the_scorer():
    code = "import sys, gaugeblock_evaluation.validation.oracle; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "gaugeblock_evaluation.validation.oracle" in loaded
    assert not {"gaugeblock", "gaugeblock_workers", "cadquery"} & set(loaded)


@pytest.mark.parametrize(
    ("scorer", "changes", "wrong", "right"), [("0.4.0", 41, 20, 20), ("0.5.0", 79, 55, 24)]
)
def test_a_slice_with_every_change_finds_no_fault(embedded, scorer, changes, wrong, right):
    done = gaugeblock("validate", "--scorer", scorer, "--sample", changes, "--json", "--url", embedded.url)
    found = json.loads(done.stdout)
    assert done.exit_code == 0
    assert (found["suite"], found["wrong"], found["right"]) == (scorer, wrong, right)
    assert (found["false_full_credit"], found["false_rejection"], found["not_built"]) == (0, 0, 0)
    # The lug can hide the bore that it sits in, which costs more checks than the oracle expects.
    assert found["same_failed_checks"] >= wrong + right - (scorer == "0.5.0")


def test_the_default_scorer_fails_the_strict_suite(embedded):
    done = gaugeblock("validate", "--suite", "0.5.0", "--sample", 8, "--url", embedded.url)
    assert done.exit_code == 1
    for said in ("Scorer 0.4.0 on suite 0.5.0", "scored 1.0; should fail", "FAILED"):
        assert said in words(done.stdout)


@pytest.mark.full
def test_a_loosened_or_tightened_scorer_is_caught(monkeypatch):
    bent = dataclasses.replace(rules.RUBRICS["0.4.0"], length_tolerance=1.0, diameter_tolerance=0.05)
    monkeypatch.setitem(rules.RUBRICS, "0.4.0", bent)
    done = gaugeblock("validate", "--sample", 41, "--slots", 2, "--json")
    found = json.loads(done.stdout)
    assert done.exit_code == 1
    assert found["false_full_credit"] == found["families"]["beyond_tol"]["false_full_credit"] == 11
    assert found["false_rejection"] == 4
    assert len(found["mistakes"]) == 15


def test_an_outage_is_no_verdict():
    with Client(f"http://127.0.0.1:{free_port()}", deadline=0.1) as nowhere, pytest.raises(Unavailable):
        trial.run_trial([next(mutants("0.4.0"))], nowhere, scorer="0.4.0", suite="0.4.0")
