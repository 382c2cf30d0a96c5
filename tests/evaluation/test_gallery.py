"""The page's failed answers and its table by task."""

import re

import pytest

from gaugeblock.limits import KIB, MIB
from gaugeblock_evaluation import gallery
from tests.support.commands import gaugeblock, words
from tests.support.designs import DISC, design
from tests.support.samples import TOO_THICK, cad, roundtrip
from tests.support.shapes import CUBE, HALF, shape
from tests.support.stored import as_json, files, reported, stored_run, stored_shape


@pytest.fixture
def page_of(tmp_path):
    def page(*arguments):
        assert gaugeblock("report", *arguments, "--html", tmp_path / "page.html").exit_code == 0
        return (tmp_path / "page.html").read_text()

    return page


def opened(page):
    return re.findall(
        r'<summary class="line">\s*<span class="name">(.*?)</span>(.*?)</details>', page, re.DOTALL
    )


def test_the_hardest_task_is_first_and_opens_every_model(page_of, tmp_path):
    runs = stored_run("a", [1, 0.6, 0.2, 1]), stored_run("b", [1, 0.5, 0.3, 0]), [stored_shape("a", 0, 0.98)]
    paths = files(tmp_path, *runs, stored_run("lazy", [0] * 5, baseline=True))
    tasks = opened(page_of(*paths))
    assert [int(name) for name, _ in tasks] == [2, 1, 3, 0]
    assert all(said in tasks[0][1] for said in ("parts/2.step", "part(2, 0.2)", "part(2, 0.3)"))
    assert all(said in tasks[3][1] for said in ("part(0, 0.98)", "1 of its 2 answers pass"))
    assert "These are 2 of 4" in page_of(*paths, "--tasks", 2)


def test_tiers_and_examples_count_for_shapes(page_of, tmp_path):
    paths = files(
        tmp_path, stored_run("m", [1, 1], tier="easy") + stored_run("m", [0.1, 0.2, 1], 2, tier="hard")
    )
    tiers = reported(*paths)[0]["m"]["tiers"]
    assert {tier: each["mean"] for tier, each in tiers.items()} == {"easy": 1, "hard": 1 / 3}
    assert "easy hard m 100.0% [16, 100] 33.3% [1, 91]" in words(gaugeblock("report", *paths).stdout)
    assert "too little overlap <small>1 of 2 shown" in page_of(*paths, "--examples", 1)


def test_every_kind_shows_its_causes_and_its_reference(page_of, results_of):
    results = results_of([cad(TOO_THICK), shape(HALF), design(DISC), roundtrip("so <b>", text="no")])
    assert reported(results, kind="roundtrip")[0]["results"]["mistakes"] == {"mismatch": 1}
    page = page_of(results)
    references = "".join(re.findall('<section class="reference">.*?</section>', page, re.DOTALL))
    for said in ("Wanted, dashed: 80 × 60 × 6 mm", CUBE, "volume: 1000", "bolt", "so &lt;b&gt;"):
        assert said in references
    assert (page.count("1 of 1 shown"), "Nothing was built" in page) == (4, False)


def test_the_page_is_bounded(page_of, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "TASK_BYTES", MIB)
    monkeypatch.setattr(gallery, "EXAMPLE_BYTES", MIB)
    heavy = {
        "drawing": f'<svg class="gaugeblock-drawing">{" " * 60 * KIB}</svg>',
        "completion": "x = '<'\n" * 900,
    }
    page = page_of(
        *files(tmp_path, *(stored_run(model, [0.5] * 30, **heavy) for model in "ab")), "--examples", 99
    )
    assert 1.5 * MIB < len(page) < 2.1 * MIB
    assert f"only the first {len(opened(page))} open" in page
    assert "00000029" in page


def test_tasks_of_one_name_are_told_apart(tmp_path):
    rows = [stored_shape("m", 0, tier=tier) for tier in "ab"] + [stored_shape("m", 1, tier="a")]
    rows += [stored_shape("m", 2, prompt=prompt) for prompt in ("Briefly", "In full")]
    tasks = as_json("report", *files(tmp_path, rows))["kinds"]["shape"]["tasks"]
    assert [task["task"][7:] for task in tasks] == ["0 a", "0 b", "1", "2 (1)", "2 (2)"]


def test_the_program_shown_is_the_one_that_was_scored(page_of, tmp_path):
    reply = "```python\nresult = cq.a_long_first_draft()\n```\nNo:\n```python\nresult = cq.final()\n```"
    runs = [stored_shape("m", 0, 0, completion=reply, extraction="final")], [stored_shape("old", 0)]
    final, old = files(tmp_path, *runs)
    page = page_of(final)
    assert ("cq.final()" in page, "first_draft" in page) == (True, False)
    assert "has extraction auto" in gaugeblock("report", final, old).stderr
