"""Parts that people made, and parts with very many faces."""

import cadquery as cq
import pytest

from tests.support.parts import part
from tests.support.samples import shared_rows
from tests.support.sampling import full_only, sampled

INVALID = {"00387732", "00904404", "00966577", "00992484"}


def exported(code, folder):
    exec(code, names := {})
    cq.exporters.export(names["solid"], str(folder / "part.step"))
    return {"step": (folder / "part.step").read_text()}


def test_real_programs_pass_against_themselves_and_their_own_step(local, tmp_path):
    pairs = [pair for pair in shared_rows("cad/program-step-pairs.jsonl.gz") if pair["id"] not in INVALID]
    assert len(pairs) == 96
    cases = [
        (pair["id"], part(pair["code"], reference))
        for pair in sampled(pairs, 10)
        for reference in (pair["code"], exported(pair["code"], tmp_path))
    ]
    results = local.score_many(submission for _, submission in cases)
    assert [name for (name, _), result in zip(cases, results, strict=True) if result.reward != 1] == []


def test_real_programs_that_the_kernel_rejects_are_gated(local):
    pairs = [pair for pair in shared_rows("cad/program-step-pairs.jsonl.gz") if pair["id"] in INVALID]
    results = local.score_many(part(pair["code"], {"step": pair["step"]}) for pair in pairs)
    assert [(result.outcome, result.reward) for result in results] == [("gated", 0.05)] * 4


def grille(side, skip=0):
    return (
        f"cells = [(5 * x, 5 * y) for x in range({side}) for y in range({side})][{skip}:]\n"
        f"result = cq.Workplane().center(50, 50).rect(120, 120).center(-50, -50)"
        ".pushPoints(cells).polygon(6, 4).extrude(3)"
    )


@pytest.mark.parametrize("side", [9, full_only(19)])
def test_one_missing_cell_of_a_grille_is_found(local, side):
    right, short = local.score_many(part(grille(side, skip), grille(side)) for skip in (0, 1))
    assert (right.reward, right.measured["answer"]["faces"]) == (1, 6 * side**2 + 6)
    assert f"{side**2 - 1} found; the one at (0, 0, 1.5) is missing" in short.detail
