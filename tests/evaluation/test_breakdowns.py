import itertools
import json
from statistics import fmean

import pytest

from gaugeblock_evaluation.breakdowns import pass_at
from tests.support.commands import gaugeblock, words, write_rows
from tests.support.designs import DISC, WASHER, design
from tests.support.parts import BOLTS, bracket, part
from tests.support.samples import TOO_THICK, cad, roundtrip
from tests.support.shapes import HALF, shape

TITLES = ("pass@k", "By level", "By turn", "Features that fail most")


def sample(task, *outcomes, **columns):
    """A row as `gaugeblock eval` stores it."""
    result = {"kind": "part", "status": "scored", "scorer": "1", "outcome": outcomes[-1]}
    result |= {"reward": float(outcomes[-1] == "pass"), "reference_digest": "same"}
    return result | {"model": "m", "task_id": task, "turn_outcomes": outcomes, **columns}


def reported(*paths):
    return json.loads(gaugeblock("report", *paths, "--json").stdout)["kinds"]


@pytest.fixture
def figures(tmp_path):
    return lambda rows: reported(write_rows(tmp_path / "results.jsonl", rows))["part"]["models"][0]


@pytest.mark.parametrize("k", [1, 3, 6])
@pytest.mark.parametrize("passes", [0, 2, 6])
def test_pass_at_k_is_the_mean_over_every_choice_of_k_samples(k, passes):
    samples = [index < passes for index in range(6)]
    assert pass_at(k, 6, passes) == pytest.approx(fmean(map(any, itertools.combinations(samples, k))))


def test_pass_at_k_stops_at_the_fewest_samples_and_a_failed_call_is_none(figures):
    failed = {"status": "unavailable", "reward": None, "outcome": None}
    rows = [sample("a", outcome) for outcome in ("pass", "partial", "partial", "partial")]
    rows += [sample("b", "partial")] * 3 + [sample(task, "partial") | failed for task in "bc"]
    assert figures(rows)["pass_at_k"] == {
        "tasks": 2,
        "fewest_samples": 3,
        "most_samples": 4,
        "estimates": {"1": 0.125, "2": 0.25, "3": 0.375},
    }


def test_levels_and_turns(figures):
    line = figures(
        [
            sample("a", "pass", level=10),
            sample("b", "no_code", "pass", level=2),
            sample("c", "partial", "partial", "pass", level=2.0),
            sample("d", "partial", "partial", "partial", level="2"),
            sample("e", "partial", "pass") | {"outcome": "partial", "reward": 0.5},
        ]
    )
    assert [(level, each["scored"], each["passed"]) for level, each in line["levels"].items()] == [
        ("2", 3, 2 / 3),
        ("10", 1, 1),
        ("no level", 1, 0),
    ]
    assert line["passed_by_turn"] == [0.2, 0.4, 0.6]


def test_files_of_other_tasks_are_pooled_though_they_share_a_reference(tmp_path):
    files = [write_rows(tmp_path / f"{n}.jsonl", [sample(task, "pass")]) for n, task in enumerate("aba")]
    assert reported(*files[:2])["part"]["models"][0]["scored"] == 2
    assert reported(*files[::2])["part"]["models"][0]["scored"] == 1


def test_plain_answers_of_every_kind_are_broken_down(results_of):
    rows = [cad(), cad(TOO_THICK), cad(tier="L1"), cad("", tier="L1"), shape(), shape(HALF)]
    rows += [roundtrip(), roundtrip(text="wrong"), roundtrip("other"), roundtrip("other")]
    rows += [design(WASHER), design(DISC), part(), part(bracket(bore=None, bolts=BOLTS[1:])), part("1 / 0")]
    rows += [part(bracket(bore=None), prompt="Asked another way", baseline=True, model="lazy")]
    kinds = reported(results_of(rows))
    sampling = {kind: each["models"][0]["pass_at_k"] for kind, each in kinds.items()}
    assert {kind: (each["tasks"], round(each["estimates"]["1"], 2)) for kind, each in sampling.items()} == {
        "cad": (2, 0.5),
        "shape": (1, 0.5),
        "roundtrip": (2, 0.75),
        "design": (1, 0.5),
        "part": (1, 0.33),
    }
    counts = {
        kind: {each["feature"]: (each["failed"], each["asked"]) for each in kinds[kind].get("features", ())}
        for kind in kinds
    }
    assert [counts["part"][name] for name in ("hole", "pocket", "boss", "valid solid")] == [
        (2, 4),
        *[(0, 2)] * 3,
    ]
    assert (counts["design"]["bolt"], counts["design"]["size"]) == ((1, 2), (0, 2))
    assert next(iter(counts["cad"].items())) == ("thickness", (1, 3))
    assert counts["shape"]["overlap"] == (1, 2)


def test_sections_are_shown_as_text_or_stay_out(tmp_path):
    def shown(rows):
        done = gaugeblock("report", write_rows(tmp_path / "r.jsonl", rows), "--html", tmp_path / "r.html")
        return words(done.stdout), (tmp_path / "r.html").read_text()

    odd = "<script>[/bold]\x1b[2J"
    checks = [{"name": odd, "passed": False, "detail": ""}]
    rows = [
        sample("a", "no_code", "pass", level=odd),
        sample("a", "partial", "partial", level=odd, checks=checks),
    ]
    terminal, page = shown([row | {"kind": "design"} for row in rows])
    assert all(title in terminal and f"<h3>{title}</h3>" in page for title in TITLES)
    for said in (
        "m 50.0% [4, 96] 100.0% [2, 100] 1 2",
        "Turn 2 m 0.0% 50.0%",
        "Level <script>[/bold]",
        "[2J 100.0% 1 1",
    ):
        assert said in terminal
    assert ("\x1b" in terminal + page, "<script>" in page) == (False, False)
    terminal, page = shown([sample("a", "pass")])
    assert not any(title in terminal + page for title in TITLES)
    assert not reported(tmp_path / "r.jsonl")["part"]["models"][0].keys() & {
        "pass_at_k",
        "levels",
        "features",
    }
