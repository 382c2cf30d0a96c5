import re

import pytest

from gaugeblock.tasks import plates
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.plates import parse_tiers, plate_tasks, system_message
from gaugeblock.tasks.prompts import CHEAT_SHEET, NO_OTHER_FEATURES, SYSTEM_PROMPT, TIERS, task_prompt
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.revisions import revision_a
from gaugeblock.tasks.sampler import spec_by_id, specs
from gaugeblock.tasks.wordings import wording_number
from tests.support.samples import cad

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


@pytest.mark.parametrize(
    ("spec_id", "dimensions"),
    [
        ("gen-0208", (49.5, 36, 6.5, 7.5, 7)),
        ("gen-0069", (46.5, 47.5, 6.5, 4.5, 12)),
        ("test-0001", (101, 154.5, 7, 5.5, 7)),
    ],
)
def test_revision_a_matches_the_published_examples(spec_id, dimensions):
    assert revision_a(spec_by_id(spec_id)).dimensions == dimensions


def test_ignoring_a_change_order_never_passes(client):
    results = client.score_many(cad(reference_program(revision_a(spec)), spec=spec) for spec in specs("eval"))
    assert max(result.reward for result in results) < 1
    assert sum(result.reward for result in results) / 30 == pytest.approx(0.774, abs=0.005)


@pytest.mark.parametrize(("split", "size"), [("train", 200), ("eval", 30), ("test", 60), ("replication", 60)])
def test_each_tier_tells_and_withholds_the_right_numbers(split, size):
    tasks = plate_tasks("all", split)
    assert [task.tier for task in tasks] == [tier for tier in TIERS for _ in range(size)]
    for spec, tier, prompt in tasks:
        *size_and_hole, margin = spec.dimensions
        if tier == "L3":
            wording = wording_number(spec, split)
            size_and_hole[3] /= 2 if wording == 5 else 1
            wanted = {*size_and_hole, *(spec.pitches if wording in (2, 4) else [margin])}
        elif tier == "L4":
            earlier = revision_a(spec)
            wanted = {*size_and_hole, *earlier.dimensions[:4], *earlier.pitches}
            wanted |= {margin, earlier.edge_margin} if margin != earlier.edge_margin else set()
        else:
            wanted = {*spec.dimensions, *(spec.pitches if tier != "L2" else ())}
        assert set(map(float, NUMBER.findall(prompt))) == wanted, prompt
        assert all(word in prompt.lower() for word in ("cadquery", "result", "origin"))


def test_no_held_out_wording_occurs_in_training():
    def wordings(split):
        return {NUMBER.sub("#", task.prompt) for task in plate_tasks("L3", split)}

    assert (len(wordings("train")), len(wordings("eval"))) == (4, 2)
    assert wordings("eval") == wordings("test")
    assert not wordings("train") & wordings("eval")


@pytest.mark.parametrize("tier", TIERS)
def test_only_the_strict_scorer_adds_its_rule(tier):
    lenient, strict = (task_prompt(specs("eval")[0], tier, "eval", scorer) for scorer in ("0.4.0", "0.5.0"))
    assert strict == f"{lenient}\n\n{NO_OTHER_FEATURES}"
    assert NO_OTHER_FEATURES not in lenient


def test_a_test_split_that_drifted_is_refused(monkeypatch):
    monkeypatch.setattr(plates, "specs", lambda split: specs(split)[::-1])
    with pytest.raises(BadTasks, match="locked"):
        plate_tasks("L0", "test")


@pytest.mark.parametrize("typed", ["L3,L1", " l3, l1 ", ["L3", "l1", "L3"]])
def test_tiers_as_people_type_them(typed):
    assert parse_tiers(typed) == ["L3", "L1"]


def test_the_system_message(tmp_path):
    assert system_message() == SYSTEM_PROMPT
    assert system_message(hints=True, system_prompt="Mine.") == f"Mine.\n\n{CHEAT_SHEET}"
    assert not NUMBER.search(CHEAT_SHEET)
    sheet = tmp_path / "sheet.txt"
    sheet.write_bytes(b"\xef\xbb\xbf\r\nOne.\r\nTwo.\r\n")
    assert system_message(cheat_sheet=sheet) == f"{SYSTEM_PROMPT}\n\nOne.\nTwo."
    sheet.write_text("\n")
    with pytest.raises(BadTasks, match=r"sheet\.txt is empty"):
        system_message(cheat_sheet=sheet)
