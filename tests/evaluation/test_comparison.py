import random

import pytest
from scipy.stats import binomtest

from gaugeblock_evaluation.by_task import passed, tasks_of
from gaugeblock_evaluation.comparison import difference
from gaugeblock_evaluation.entries import Entry
from gaugeblock_evaluation.intervals import mean_of, median_of
from tests.support.commands import gaugeblock, words
from tests.support.sampling import sized
from tests.support.stored import as_json, files, stored_run, stored_shape

OLD, NEW = [1, 1, 0.5, 0.2, 0.9, 1], [1, 0.9, 1, 1, 0.95]


@pytest.mark.parametrize(("passes", "tasks"), [(0, 1), (3, 3), (0, 20), (24, 40), (199, 200)])
def test_single_passes_get_the_interval_of_clopper_and_pearson(passes, tasks):
    found = mean_of([task < passes] for task in range(tasks))
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(passes, tasks).proportion_ci()))


def test_more_samples_of_the_same_tasks_are_no_more_evidence():
    assert mean_of([[1] * 50, [0] * 50, [1] * 50]) == mean_of([[1], [0], [1]])


def test_the_interval_of_a_median_holds_it():
    rng = random.Random(0)
    found = [median_of([rng.expovariate(1)] for _ in range(40)) for _ in range(300)]
    assert 0.94 < sum(each.low <= 0.6931 <= each.high for each in found) / 300 < 1
    assert median_of([[1], [2]]).low is None


# Each gives one task's chances of a pass, for A and for B.
WORLDS = {
    "equal": (0, lambda rng: (rng.betavariate(0.5, 0.5),) * 2),
    "different strengths": (0.1, lambda rng: (rng.betavariate(0.4, 0.6), rng.betavariate(0.5, 0.5))),
    "rare gain": (0.05, lambda rng: (0, 1) if rng.random() < 0.05 else (1, 1)),
}


def coverage(world, tasks, samples, trials):
    """How often the interval holds the true difference, and how often it shows B ahead."""
    (truth, chances), rng, found = WORLDS[world], random.Random(0), []
    blank = Entry("", "scored", "", 0, {}, {})
    for _ in range(trials):
        entries = [
            blank._replace(
                model=model, task=bytes([task]), subject=bytes([task]), passed=rng.random() < chance
            )
            for task in range(tasks)
            for model, chance in zip("ab", chances(rng), strict=True)
            for _ in range(samples)
        ]
        found.append(difference(tasks_of(entries), "a", "b", passed))
    return sum(each.low <= truth <= each.high for each in found) / trials, sum(
        each.low > 0 for each in found
    ) / trials


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(("tasks", "samples"), [(10, 1), (30, 4)])
def test_the_paired_interval_holds_the_truth(world, tasks, samples):
    assert coverage(world, tasks, samples, sized(100, 500))[0] >= 0.94


@pytest.mark.full
def test_the_paired_interval_is_no_wider_than_it_need_be():
    held, ahead = coverage("different strengths", 200, 4, 400)
    assert (0.93 <= held <= 0.98, ahead > 0.55) == (True, True)


def test_files_and_names_give_the_same_pairing(tmp_path):
    old, new = files(tmp_path, stored_run("m", OLD), stored_run("m", NEW))
    by_file = as_json("compare", old, new)["kinds"]["shape"]
    assert (by_file["tasks"], by_file["only_a"], by_file["only_b"]) == (5, 1, 0)
    passes, rewards = by_file["measures"].values()
    assert [passes[name] for name in ("a", "b", "wins", "losses", "ties")] == [0.4, 0.6, 2, 1, 2]
    assert (rewards["difference"], rewards["wins"]) == (pytest.approx(0.25), 3)
    assert [move["task"] for move in by_file["moves"][:3]] == ["00000003", "00000002", "00000001"]
    shown = words(gaugeblock("compare", old, new, "--top", 1).stdout)
    assert ("00000003 0.200 1.000 +0.800 too little overlap" in shown, "00000002" in shown) == (True, False)
    assert "Pass: these tasks do not tell A from B" in shown

    [every] = files(
        tmp_path, stored_run("old", OLD, baseline=True) + stored_run("new", NEW) + stored_run("m", [0])
    )
    assert as_json("compare", "old", "new", every)["kinds"]["shape"] == by_file
    assert as_json("compare", "old", new, every)["kinds"]["shape"] == by_file


def test_pairing_tells_apart_what_separate_intervals_cannot(tmp_path):
    paths = files(tmp_path, stored_run("a", [1] * 20 + [0] * 20), stored_run("b", [1] * 28 + [0] * 12))
    b, a = (line["pass_rate"] for line in as_json("report", *paths)["kinds"]["shape"]["models"])
    assert a["high"] > b["low"]
    assert "Pass: B is ahead" in gaugeblock("compare", *paths).stdout
    assert "Pass: A is ahead" in gaugeblock("compare", *reversed(paths)).stdout


def test_tiers_of_one_reference_are_one_piece_of_evidence(tmp_path):
    def low(tiers):
        runs = ([stored_shape("m", 0, iou, tier=tier) for tier in range(tiers)] for iou in (0, 1))
        return as_json("compare", *files(tmp_path, *runs))["kinds"]["shape"]["measures"]["pass"]["low"]

    assert low(20) == low(1) < 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("0.jsonl ./0.jsonl", "are both"),
        ("a b", "add their results"),
        ("a nobody 0.jsonl 1.jsonl", "nobody is no file, and no model in the results, which hold a, b, c"),
        ("0.jsonl 1.jsonl", "holds 2 models (b, c)"),
        ("0.jsonl 1.jsonl 1.jsonl", "has no use"),
        ("a b 0.jsonl 1.jsonl", "nothing to pair"),
        ("a c 0.jsonl 1.jsonl", "threshold 0.5, 0.99. Pass --threshold"),
    ],
)
def test_what_cannot_be_paired_is_refused(tmp_path, monkeypatch, arguments, said):
    files(tmp_path, [stored_shape("a", 0)], [stored_shape("b", 1), stored_shape("c", 0, threshold=0.5)])
    monkeypatch.chdir(tmp_path)
    done = gaugeblock("compare", *arguments.split())
    assert (done.exit_code, done.stdout) == (1, "")
    assert said in done.stderr
