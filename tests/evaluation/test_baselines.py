import json
from collections import Counter

import pytest

from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock_evaluation.baselines import baseline_answers
from tests.support.commands import gaugeblock


@pytest.mark.parametrize("split", ["eval", "train"])
@pytest.mark.parametrize(
    ("name", "solved"),
    [
        ("reference", "L0 L1 L2 L3 L4"),
        ("parser-copy", "L0 L1"),
        ("parser-derive", "L0 L1 L2"),
        ("parser-template", "L0 L1 L2 L3"),
        ("parser-edit", "L4"),
        ("rev-a", ""),
    ],
)
def test_a_baseline_solves_whole_tiers_and_nothing_else(name, solved, split):
    rows = list(baseline_answers(name, split))
    assert rows
    right = Counter(
        row["tier"] for row in rows if reference_program(spec_by_id(row["spec_id"])) in row["completion"]
    )
    assert right == dict.fromkeys(solved.split(), {"eval": 30, "train": 200}[split])


def test_ignoring_every_change_order_earns_much_reward_and_no_pass(results_of):
    results = results_of(gaugeblock("baselines", "rev-a").stdout.splitlines())
    [line] = json.loads(gaugeblock("report", results, "--json").stdout)["kinds"]["cad"]["models"]
    assert (line["baseline"], line["rank"], line["all_pass"], line["tiers"]["L4"]["mean"]) == (
        True,
        None,
        None,
        0,
    )
    assert line["mean_reward"] == pytest.approx(0.774, abs=0.0005)
