"""References as people save them, and those that are no volume."""

import base64
import itertools
import re

import pytest

from gaugeblock import InvalidSubmission
from tests.support.shapes import (
    CUBE,
    CUBE_STEP,
    HALF,
    binary_stl,
    box,
    cube_triangles,
    inside_out,
    shape,
    stl,
    text_stl,
)

STEP, TRIANGLES = CUBE_STEP.read_bytes(), list(cube_triangles())
SURFACES = re.sub(rb"MANIFOLD_SOLID_BREP\('',(#\d+)\)", rb"SHELL_BASED_SURFACE_MODEL('',(\1))", STEP).replace(
    b"ADVANCED_BREP_SHAPE", b"MANIFOLD_SURFACE_SHAPE"
)
A, B, C, D = (0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)
BOM = b"\xef\xbb\xbf"
FILES = {
    "plain.step": STEP,
    "WINDOWS.STP": BOM + STEP.replace(b"\n", b"\r\n"),
    "latin-1 name.step": STEP.replace(b"'Author'", b"'Ren\xe9'"),
    "surfaces.step": SURFACES,
    "binary.stl": binary_stl(TRIANGLES),
    "binary that says solid.STL": binary_stl(TRIANGLES, b"solid part"),
    "inside out.stl": binary_stl(inside_out(TRIANGLES)),
    "text.stl": BOM + text_stl(TRIANGLES).replace(b"\n", b"\r\n").upper(),
    "latin-1 name.stl": text_stl(TRIANGLES).replace(b"part", b"pi\xe8ce"),
    "touching.stl": binary_stl(
        [t for at in itertools.product((0, 5), repeat=3) for t in cube_triangles(5, at)]
    ),
    "two solids.stl": text_stl(TRIANGLES) + text_stl(cube_triangles(2, at=(1, 1, 1))),
    "program.py": BOM + f"# Würfel\r\nshow_object({box()})\r\n".encode(),
}
BROKEN = {
    "not STEP in ASCII": {"step": "hello"},
    "or is cut short": {"step": STEP[: len(STEP) // 2].decode()},
    "holds no shape": {
        "step": re.sub(r"DATA;.*ENDSEC", "DATA;\n#1 = PLANE('',$);\nENDSEC", STEP.decode(), flags=re.S)
    },
    "does not close": stl(binary_stl(TRIANGLES[1:])),
    "not STL, is cut short": stl(binary_stl(TRIANGLES)[:-9]),
    "has no volume": stl(binary_stl([(A, B, C), (A, C, D), (B, A, D), (B, D, C)])),
    "not finite": stl(binary_stl(cube_triangles(float("inf")))),
    "base64": {"stl": "solid part!"},
    "ZeroDivisionError": {"code": "1 / 0"},
    "holds no solid": {"code": "result = cq.Workplane().rect(1, 1)"},
    "exactly one": {"code": CUBE, "step": "x"},
    "one of step, code and stl": {"brep": "x"},
    "over 16 MiB": {"step": "x" * (2**24 + 1)},
    "cannot read missing.step": "missing.step",
    "the name of a .step": "part.obj",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_however_it_was_saved(local, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    result = local.score_shape(HALF, tmp_path / name, threshold=0.5)
    assert (result.reward, result.outcome) == (0.5, "pass")


def test_step_units_become_millimetres(local):
    centimetres = STEP.decode().replace(".MILLI.", ".CENTI.")
    assert local.score_shape(f"result = {box(100, 100, 100)}", {"step": centimetres}).reward == 1


def test_an_stl_may_have_a_cavity_with_a_body_in_it_and_wrapped_base64(local):
    nested = [*TRIANGLES, *inside_out(cube_triangles(8, at=(1, 1, 1))), *cube_triangles(2, at=(4, 4, 4))]
    result = local.score_shape(CUBE, {"stl": base64.encodebytes(binary_stl(nested)).decode(), "step": None})
    assert (result.reward, result.measured["reference"]["bodies"]) == (0.496, 2)


def test_a_cavity_is_cut_only_from_its_own_body(local):
    hollow = [*cube_triangles(6, at=(7, 1, 1)), *inside_out(cube_triangles(4, at=(8, 2, 2)))]
    volume = local.score_shape(CUBE, stl(binary_stl(TRIANGLES + hollow))).measured["reference"]["volume"]
    assert volume == 1000 + 3 * 36 - 2 * 16


@pytest.mark.parametrize("cause", BROKEN)
def test_a_bad_reference_is_the_callers_error_whatever_the_answer(local, cause):
    answers = [CUBE, None, "1 / 0", "#" * (2**20 + 1)]
    submissions = [shape(answer, reward="binary") | {"reference": BROKEN[cause]} for answer in answers]
    for result in local.score_many(submissions):
        assert (result.status, result.reward, result.bad_reference) == ("invalid", None, True)
        assert cause in result.detail


@pytest.mark.parametrize(
    "wrong",
    [
        {"align": "unit"},
        {"threshold": 99},
        {"threshold": float("nan")},
        {"variable": "a.b"},
        {"scorer": "0.4.0"},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(local, wrong):
    with pytest.raises(InvalidSubmission, match=f"^{next(iter(wrong))}: "):
        local.score(shape(**wrong))
