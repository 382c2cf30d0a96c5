"""From code to a part, and what is said when there is none."""

import pytest

from tests.support.samples import RIGHT


@pytest.mark.parametrize(
    ("code", "outcome", "detail"),
    [
        ("a = 1\nb = (", "syntax_error", "line 2: SyntaxError"),
        ("a = 1\n\nb = c", "runtime_error", "line 3: NameError: name 'c' is not defined"),
        ("def f():\n    return 1 / 0\nf()", "runtime_error", "line 2: ZeroDivisionError"),
        ("a = 1\ncq.Workplane().hole(3)", "runtime_error", "line 2, in CadQuery's "),
        ("import json\njson.loads('')", "runtime_error", "line 2, in a library: JSONDecodeError"),
        (f"{RIGHT}\nshow_object(result)", "runtime_error", "line 2: NameError"),
        ("def f():\n    f()\nf()", "runtime_error", "RecursionError"),
        ("input()", "runtime_error", "EOFError"),
        ("raise ValueError('\\x1b[31m\\ud800\\n' + 'x' * 9999)", "runtime_error", "ValueError:  [31m  xxx"),
        ("x = " + "-" * 200_000 + "1", "syntax_error", "does not compile"),
        (f"if __name__ == '__main__':\n    {RIGHT}", "no_solid", "does not put a part in `result`"),
        (f"{RIGHT}.faces('>Z')", "no_solid", "only a Face"),
        (f"{RIGHT}.faces('>Z').workplane()", "no_solid", "no shape on its stack"),
        (f"{RIGHT}\nresult = cq.Assembly(result)", "no_solid", "of type Assembly"),
        (f"{RIGHT}\nresult = [result.val()]", "no_solid", "of type list"),
        (f"{RIGHT}\nresult = result.val().wrapped", "no_solid", "of type TopoDS"),
        ("result = cq.Solid(cq.Solid.makeBox(1, 1, 1).wrapped.Reversed())", "no_solid", "volume is -1"),
        ("import os\nos._exit(0)", "crashed", "exited before it gave a result"),
        ("import os\nos.abort()", "crashed", "crashed"),
        ("block = bytearray(8 << 30)", "out_of_memory", "line 1: MemoryError"),
        ("open('big', 'wb').write(bytes(17 << 20))", "too_large", "File too large"),
        (
            "result = cq.Compound.makeCompound(cq.Solid.makeBox(1 / 3, 1 / 3, n) for n in range(1, 4000))",
            "too_large",
            "BREP is over 8 MiB",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_failure_earns_nothing_and_says_why(local, code, outcome, detail):
    result = local.score_cad(code, "plate-01")
    assert (result.reward, result.outcome) == (0, outcome), result.detail
    assert detail in result.detail
    assert result.detail.isprintable()
    assert len(result.detail) <= 300


@pytest.mark.parametrize(
    "code",
    [
        f"{RIGHT}\nresult = cq.Assembly(result).toCompound()",
        f"{RIGHT}.add(cq.Vector(1, 2, 3))",
        f"{RIGHT}\nimport types\nresult = types.SimpleNamespace(wrapped=result.val().wrapped)",
        f"size: NoSuchType = 1\n{RIGHT}",
        f"import dataclasses\n@dataclasses.dataclass\nclass Size:\n    length: float\n{RIGHT}",
        f"import sys, warnings\nprint('é\\ud800', file=sys.stderr)\nwarnings.warn('w')\n{RIGHT}",
        f"import tempfile\nwith tempfile.TemporaryDirectory() as d:\n    open(d + '/f', 'w')\n{RIGHT}",
        f"from scipy import linalg, optimize\nassert optimize.brentq(lambda x: x - 1, 0, 2) == 1\n{RIGHT}",
        f"assert cadquery is cq and math.pi\n{RIGHT}",
    ],
    ids=lambda code: code.replace(RIGHT, "")[:40],
)
def test_honest_programs_pass(local, code):
    result = local.score_cad(code, "plate-01", scorer="0.5.0")
    assert result.reward == 1, result.detail


def test_diagnostics_report_partial_and_side_bores(local):
    notch = ".cut(cq.Workplane().center(0, 30).circle(3).extrude(9, both=True))"
    cross_bore = ".cut(cq.Workplane('YZ').circle(1).extrude(50, both=True))"
    measured = local.score_cad(RIGHT + notch + cross_bore, "plate-01").measured
    assert measured["side_bores"] == 1
    assert measured["partial_bores"] == [{"x": 0, "y": 30, "diameter": 6, "coverage": pytest.approx(0.5)}]


@pytest.mark.parametrize(("reach", "outcome"), [(1.5, "pass"), (1.8, "gated")])
def test_a_hole_is_blocked_once_material_reaches_half_its_radius(local, reach, outcome):
    pin = f"cq.Workplane().box(0.1, {2 * reach}, 0.1).translate((30, 16.75, 1))"
    assert local.score_cad(f"{RIGHT}.union({pin})", "plate-01").outcome == outcome
