"""Where a program may leave its part. The right one is always `cube`."""

import pytest

from tests.support.samples import RIGHT
from tests.support.shapes import box, shape

PARTS = f"cube, half = cq.Workplane(obj={box()}), cq.Workplane(obj={box(z=5)})\n"


@pytest.mark.parametrize(
    "code",
    [
        "result = cube; show_object(half); r = half",
        "show_object(half); show_object(cube, name='it', options={'alpha': 0.5}); r = half",
        "show_object(half); cq.exporters.export(cube, 'part.stl'); solid = half",
        "from cadquery import exporters\nexporters.export(half, 'a.step'); show_object(obj=cube); log(1)",
        "from cadquery.occ_impl.exporters import export\nexport(w=cube, fname='a.brep')",
        "cube.export('a.step')",
        "from cadquery.vis import show\nshow(cube)",
        "from ocp_vscode import *\nshow_object(cube)",
        "if 'show_object' in globals(): show_object(cube)",
        "if __name__ == '__main__': result = cube",
        "r = cube; solid = part = final_result = half",
        "r = 2.5; solid = cube; part = half",
        "result = None; r = [1, 2]; part = cube.val(); final_result = half",
        "final_result = cube",
        "r = cq.Workplane().rect(1, 1); solid = cube",
        "from ocp_vscode import set_port, show\nset_port(1); show(half, half.translate((0, 0, 5)))",
        "show_object(cube, options=rand_color()); import sys; sys.exit()",
        "half.val().exportStl('a.stl'); cq.Assembly(cube).save('a.step')",
        "import os\nos.makedirs('/no/such'); cube.export(os.path.dirname(__file__) + '/a.step')",
        "r = cube; cq.Workplane().sphere(200).val().exportStl('out/a.stl', 1e-5, 1e-3)",
        "result = cq.Assembly(half).add(cq.Assembly().add(half, loc=cq.Location(z=2)), loc=cq.Location(z=3))",
        "cq.exporters.export(cq.Assembly(cube), 'a.step')",
        "cq.exporters.export(cube, 'a.step'); result = cq.importers.importStep('a.step')",
        "for kind in 'stl step svg amf brep'.split(): cq.exporters.export(cube, f'/no/such/folder/a.{kind}')",
        "r = cube; half.val().exportStl('out/a.stl'); half.exportSvg('out/a.svg')",
        "r = cq.Assembly(cube); r.save('out/a.step'); r.export('out/a.xml')",
    ],
)
def test_the_part_is_found(local, code):
    result = local.score(shape(PARTS + code))
    assert result.reward == 1, result.detail


@pytest.mark.parametrize(
    ("code", "outcome"),
    [("result = cube.faces('>Z'); r = cube", "no_solid"), ("r = cube; raise SystemExit(1)", "runtime_error")],
)
def test_a_failure_is_not_passed_over(local, code, outcome):
    assert local.score(shape(PARTS + code)).outcome == outcome


def test_seeded_randomness_repeats(local):
    code = "import numpy, random\nr = cq.Workplane().box(1, 1 + random.random(), 1 + numpy.random.rand())"
    assert local.score(shape(code, code)).reward == 1


def test_variable_names_the_part_outright(local):
    both = f"{PARTS}result = half"
    named, missing, itself = local.score_many(
        [shape(both, variable="cube"), shape(both, variable="other"), shape(both, both, variable=" cube ")]
    )
    assert (named.reward, itself.measured["reference"]["volume"]) == (1, 1000)
    assert (missing.outcome, missing.detail) == ("no_solid", "there is no part in `other`")


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("r = result; del result", "no_solid"),
        ("show_object(result)", "runtime_error"),
        ("cq.exporters.export(result, 'out/a.svg')", "runtime_error"),
        ("result = cq.Assembly(result)", "no_solid"),
    ],
)
def test_the_cad_kind_knows_no_dialect(local, ending, outcome):
    assert local.score_cad(f"{RIGHT}\n{ending}", "plate-01").outcome == outcome
