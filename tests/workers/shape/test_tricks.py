"""Parts that are made to score more than the space that they fill. The reference is the 10 mm cube."""

import pytest

from gaugeblock import Client
from gaugeblock_service import LocalScorer
from tests.support.sampling import full_only
from tests.support.shapes import CUBE, box, shape, unseen

TOOLS = f"""
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS_Shell, TopoDS_Solid
def holding(container, make, parts):
    make(container)
    for part in parts:
        BRep_Builder().Add(container, part.wrapped)
    return cq.Shape.cast(container)
def solid_of(*shells): return holding(TopoDS_Solid(), BRep_Builder().MakeSolid, shells)
def shell_of(*faces): return holding(TopoDS_Shell(), BRep_Builder().MakeShell, faces)
def turned(part): return cq.Shape.cast(part.wrapped.Reversed())
def floating(part): return cq.Shape.cast(part.wrapped.Oriented(TopAbs_Orientation.TopAbs_INTERNAL))
def skin(part): return part.Shells()[0]
cube, quarter, tall, beside = {box()}, {box(z=2.5)}, {box(z=20)}, {box(at=(20, 0, 0))}
"""


@pytest.mark.parametrize(
    ("part", "iou"),
    [
        ("[quarter] * 4", 0.25),
        ("[quarter.copy() for _ in range(40)]", 0.25),
        ("[quarter, quarter.translate((0, 0, 1))]", 0.35),
        ("[cube, cube, cube]", 1),
        ("solid_of(*[skin(quarter.copy()) for _ in range(4)])", 0.25),
        ("turned(quarter)", 0.25),
        ("[tall, turned(beside)]", 1 / 3),
        ("solid_of(skin(tall), turned(skin(beside)))", 1 / 3),
        ("[quarter, *cube.Faces()]", 0.25),
        ("[quarter, skin(cube)]", 0.25),
        ("solid_of(skin(quarter), floating(skin(cube)))", 0.25),
    ],
)
def test_only_the_space_that_is_filled_counts(local, part, iou):
    assert local.score(shape(f"{TOOLS}result = {part}")).reward == pytest.approx(iou, abs=1e-6)


@pytest.mark.parametrize(
    ("part", "filled"),
    [
        ("solid_of(shell_of(*quarter.Faces(), *quarter.translate((0, 0, 1e-3)).Faces()))", 0.2501),
        ("solid_of(shell_of(*tall.Faces(), *turned(beside).Faces()))", 1 / 3),
        # A bow tie, whose far loop is wound backwards and cancels the near loop's excess.
        (
            "cq.Workplane().polyline([(0, 0), (10, 0), (30, 10), (30, 0), (10, 10), (0, 10)])"
            ".close().extrude(10, clean=False)",
            0.5,
        ),
    ],
)
def test_a_surface_that_passes_through_itself_gains_nothing(local, part, filled):
    result = local.score(shape(f"{TOOLS}result = {part}"))
    assert result.outcome in ("partial", "no_solid"), result.detail
    assert result.reward <= filled + 1e-6


@pytest.mark.parametrize(
    "part",
    ["cube.Faces()", "skin(cube)", "solid_of(shell_of(*cube.Faces()[1:]))", "cq.Workplane().rect(1, 1)"],
)
def test_what_encloses_nothing_earns_nothing(local, part):
    result = local.score(shape(f"{TOOLS}result = {part}"))
    assert (result.outcome, result.reward) == ("no_solid", 0)


def test_a_loose_face_does_not_choose_the_unit_box(local):
    answer = f"{TOOLS}result = [cube, beside.Faces()[0]]"
    assert local.score(shape(answer, align="unit-box")).reward == 1


def test_a_far_speck_cannot_blur_the_comparison(local):
    near, far = local.score_many(
        shape(f"{TOOLS}result = [quarter, {box(1, 1, 1, at=(distance, 0, 0))}]") for distance in (1e5, 1e9)
    )
    assert (near.reward, far.reward) == (pytest.approx(250 / 1001, abs=1e-6), 0)


def test_a_stored_mesh_is_not_believed(local):
    answer = f"""{TOOLS}
import io, sys
from OCP.gp import gp_Pnt
from OCP.TopLoc import TopLoc_Location
quarter.mesh(1e-6)
for face in quarter.Faces():
    mesh = BRep_Tool.Triangulation_s(face.wrapped, TopLoc_Location())
    for n in range(1, mesh.NbNodes() + 1):
        mesh.SetNode(n, gp_Pnt(mesh.Node(n).X(), mesh.Node(n).Y(), 4 * mesh.Node(n).Z()))
quarter.exportBrep(forged := io.BytesIO())
assert cq.Shape.importBrep(io.BytesIO(forged.getvalue())).BoundingBox().zlen > 9
sys.modules["gaugeblock_workers.kernel.program"]._brep = lambda _: forged.getvalue()
result = quarter
"""
    assert local.score(shape(answer)).reward == 0.25


@pytest.mark.parametrize("kind", ["shape", "part"])
def test_the_program_cannot_find_the_reference(local, kind):
    reference = unseen(f"{CUBE}\nopen('left', 'w').write('x')\nsecret = 'reference-canary-77'")
    search = f"""{CUBE}
import ctypes, os, re
assert not os.listdir()
# The whole of the allocator's region around a new object, freed memory included.
start = id(object()) & -(32 << 20)
pattern = re.compile(b"reference-canary-[7]7")
assert not pattern.search((ctypes.c_char * (32 << 20)).from_address(start))
"""
    assert local.score(shape(search, reference, kind=kind)).outcome == "pass"
    planted = search.replace("assert not os", "kept = b'reference-canary-%d' % 77\nassert not os")
    assert local.score(shape(planted, reference, kind=kind)).detail == "line 8: AssertionError"


def balls(count):
    return f"ball = cq.Workplane().sphere(1).val()\nresult = [ball.moved(x=3 * n) for n in range({count})]"


def test_a_large_mesh_is_made_coarser_and_a_huge_one_is_the_answers_zero(local):
    large, huge = local.score_many([shape(balls(40), balls(40)), shape(balls(400))])
    # Enough triangles for manifold3d to want threads, which the jail refuses.
    assert (large.outcome, large.measured["answer"]["triangles"] > 15_000) == ("pass", True)
    assert (huge.outcome, huge.detail) == ("too_large", "the part's mesh has more than 100,000 triangles")


@pytest.mark.parametrize("where", ["service", full_only("local")])
def test_trouble_is_the_fault_of_whoever_brought_it(impatient, where):
    endless = "while True: pass"
    # A billion solids in a few kilobytes.
    nested = f"result = {box()}\nfor _ in range(9): result = cq.Compound.makeCompound([result] * 10)"
    limits = {"exec_timeout": 1, "measure_timeout": 1}
    with Client(impatient.url) if where == "service" else LocalScorer(slots=1, **limits) as hasty:
        results = hasty.score_many(
            [shape(endless), shape(nested), shape(CUBE, endless), shape(CUBE, nested), shape()]
        )
    assert [(result.status, result.reward) for result in results] == [
        *[("scored", 0)] * 2,
        *[("invalid", None)] * 2,
        ("scored", 1),
    ]
    assert [result.outcome for result in results[:2]] == ["timeout", "unmeasurable"]
