"""Files and parts with a flaw: read if the shape is plain, and refused with the cause if it is not."""

import itertools
import re
import subprocess
import sys

import numpy as np
import pytest
from manifold3d import CrossSection, Manifold

from tests.support.shapes import (
    CUBE,
    CUBE_STEP,
    binary_stl,
    cube_triangles,
    inside_out,
    shape,
    shared_file,
    stl,
    text_stl,
)

TRIANGLES = list(cube_triangles())
CAVITY = inside_out(cube_triangles(4, at=(3, 3, 3)))
BESIDE = list(cube_triangles(2, at=(20, 0, 0)))
BLOCKS = [list(cube_triangles(5, at)) for at in itertools.product((0, 5, 10), repeat=3)]
AROUND_A_CAVITY = [triangle for block in BLOCKS[:13] + BLOCKS[14:] for triangle in block]
# It touches the cube, and divides their common face along the other diagonal.
NEIGHBOUR = inside_out([[(x + 10, 10 - y, z) for x, y, z in triangle] for triangle in TRIANGLES])
LOW, HIGH, MIDDLE = (0, 0, 0), (0, 0, 10), (5, 5, 5)


def flipped(triangles, which=slice(1)):
    changed = list(triangles)
    changed[which] = inside_out(changed[which])
    return changed


def with_a_corner_along_an_edge(triangles):
    (a, b, c), *others = np.array(triangles)
    return [(a, between := 0.3 * a + 0.7 * b, c), (between, b, c), *others]


def measure(local, references):
    """By name, each reference's volume and bodies, or why it is refused."""
    results = local.score_many(shape(CUBE, reference) for reference in references.values())
    return {
        name: result.detail
        if result.bad_reference
        else (result.measured["reference"]["volume"], result.measured["reference"]["bodies"])
        for name, result in zip(references, results, strict=True)
    }


def measure_stls(local, meshes):
    return measure(local, {name: stl(binary_stl(triangles)) for name, triangles in meshes.items()})


def test_a_text_stl_may_have_any_name(local):
    names = ["vertex", "Vertex 1 2 3", "solid", "my endsolid", "facet normal", "outer loop", "İİİİİİİİ", ""]
    two = text_stl(TRIANGLES) + text_stl(BESIDE)
    files = {name: stl(two.replace(b"part", name.encode())) for name in names}
    files["old line ends"] = stl(two.replace(b"\n", b"\r"))
    assert measure(local, files) == dict.fromkeys(files, (1008, 2))


def test_a_text_stl_that_ends_in_its_second_solid_is_not_read_as_its_first(local):
    [result] = local.score_many([shape(CUBE, stl((text_stl(TRIANGLES) + text_stl(BESIDE))[:-100]))])
    assert result.detail == "reference: the STL is cut short: its last solid has no endsolid"


def test_a_flawed_cube_is_the_cube(local):
    meshes = {
        "one repeated": TRIANGLES + TRIANGLES[:1],
        "one repeated backwards": TRIANGLES + inside_out(TRIANGLES[:1]),
        "all on both sides": TRIANGLES + inside_out(TRIANGLES),
        "one flipped": flipped(TRIANGLES),
        "half flipped": flipped(TRIANGLES, slice(None, None, 2)),
        "a fin inside": [*TRIANGLES, (LOW, HIGH, MIDDLE)],
        "a bent fin inside": [*TRIANGLES, (LOW, HIGH, MIDDLE), (HIGH, MIDDLE, (8, 2, 6))],
        "loose fins inside": [*TRIANGLES, CAVITY[0], ((8, 8, 8), (9, 8, 8), (8, 9, 8))],
        "a fin outside": [*TRIANGLES, (LOW, HIGH, (-5, -5, 5))],
        "a wall across": [*TRIANGLES, (LOW, HIGH, (10, 10, 0)), (HIGH, (10, 10, 0), (10, 10, 10))],
        "a corner along an edge": with_a_corner_along_an_edge(TRIANGLES),
        "flipped, with corners apart": flipped(np.random.default_rng(0).normal(TRIANGLES, 1e-6)),
    }
    results = local.score_many(shape(CUBE, stl(binary_stl(mesh))) for mesh in meshes.values())
    found = {name: (result.outcome, result.reward) for name, result in zip(meshes, results, strict=True)}
    assert found == dict.fromkeys(meshes, ("pass", pytest.approx(1, abs=2e-6)))


def test_mending_keeps_bodies_and_cavities(local):
    cases = {
        "a flaw around a cavity": (flipped(TRIANGLES) + CAVITY, (936, 1)),
        "a flaw in a cavity": (TRIANGLES + flipped(CAVITY), (936, 1)),
        "its body twice": (2 * TRIANGLES + CAVITY, (936, 1)),
        "its cavity twice": (TRIANGLES + 2 * CAVITY, (936, 1)),
        "bodies with one corner": (TRIANGLES + list(cube_triangles(5)), (1000, 1)),
        "inside out": (inside_out(flipped(TRIANGLES) + CAVITY), (936, 1)),
        "apart": (TRIANGLES + flipped(BESIDE), (1008, 2)),
        "overlapping": (flipped(TRIANGLES) + list(cube_triangles(at=(3, 4, 5))), (1790, 1)),
        "touching": (flipped(TRIANGLES) + NEIGHBOUR, (2000, 1)),
        "blocks": (flipped(itertools.chain(*BLOCKS)), (3375, 1)),
        "blocks around a cavity": (flipped(AROUND_A_CAVITY), (3250, 1)),
    }
    found = measure_stls(local, {name: mesh for name, (mesh, _) in cases.items()})
    assert found == {name: wanted for name, (_, wanted) in cases.items()}


def test_a_real_gap_is_refused_though_something_else_closes(local):
    slab = [[(x + 20, y, z / 50) for x, y, z in triangle] for triangle in TRIANGLES]
    meshes = {
        "beside a flaw": flipped(TRIANGLES[1:]),
        "in a second body": TRIANGLES + BESIDE[1:],
        "in a cavity": TRIANGLES + CAVITY[1:],
        "a cavity with no lid": TRIANGLES + CAVITY[2:],
        "a slab with no top": TRIANGLES + slab[:-2],
        "in a body that touches": TRIANGLES + NEIGHBOUR[:-1],
        "one triangle": TRIANGLES[:1],
        "one point": [(LOW, LOW, LOW)],
    }
    found = measure_stls(local, meshes)
    assert {name: why for name, why in found.items() if "does not close" not in why} == {}


def test_a_space_that_may_be_material_or_cavity_is_refused(local):
    meshes = {
        "half of a cavity flipped": TRIANGLES + flipped(CAVITY, slice(6)),
        "half of its body flipped": flipped(TRIANGLES, slice(6)) + CAVITY,
        "its body on both sides": TRIANGLES + inside_out(TRIANGLES) + CAVITY,
        "blocks on both sides": AROUND_A_CAVITY + inside_out(AROUND_A_CAVITY),
    }
    found = measure_stls(local, meshes)
    assert {name: why for name, why in found.items() if "inside is ambiguous" not in why} == {}


def rod_and_triangles(rings):
    rod = Manifold.extrude(CrossSection.circle(5, 250), 500, n_divisions=rings - 1)
    mesh = rod.to_mesh64()
    return rod, mesh.vert_properties[mesh.tri_verts].tolist()


def test_flipped_triangles_narrower_than_a_gap_that_may_be_closed_are_not_crushed(local):
    rod, triangles = rod_and_triangles(4)
    found = measure_stls(local, {"rod": flipped(triangles, slice(None, None, 7))})
    assert found == {"rod": (pytest.approx(rod.volume()), 1)}


@pytest.mark.full
def test_the_largest_stl_is_read_and_one_more_triangle_is_not(local):
    rod, triangles = rod_and_triangles(669)
    triangles += triangles[: 335_000 - len(triangles)]
    found = measure_stls(local, {"largest": triangles, "over": triangles + triangles[:1]})
    assert found == {
        "largest": (pytest.approx(rod.volume()), 1),
        "over": "reference: the part's mesh has more than 335,000 triangles",
    }


def test_a_valid_part_is_measured_though_the_mesher_skips_a_face(local):
    cone = "cq.Solid.makeCone"
    parts = [
        f"{cone}(4, 2, 5).translate((-1.5, -1, 2)).cut({cone}(5, 1, 8).translate((-2, -1, 0)))",
        "cq.Solid.makeTorus(5, 2).rotate((0, 0, 0), (0, 0, 1), 30).translate((-0.5, 2, 1))"
        ".cut(cq.Workplane().cylinder(7, 4).val().translate((0.5, -2, 2))).clean()"
        f".fuse({cone}(4, 2, 6).translate((-1.5, 1, -1))).clean()",
    ]
    results = local.score_many(shape(f"result = {part}", f"result = {part}") for part in parts)
    assert [result.outcome for result in results] == ["pass", "pass"]
    volumes = [result.measured["answer"]["volume"] for result in results]
    assert volumes == pytest.approx([26.23, 445.13], rel=0.005)


def test_a_countersunk_washer_from_fusion_is_read_as_a_solid_and_as_faces(local):
    solid = shared_file("cad/files/countersunk-washer.step").read_text()
    faces = solid.replace("MANIFOLD_SOLID_BREP('Body1',#79)", "SHELL_BASED_SURFACE_MODEL('',(#79))")
    faces = faces.replace("ADVANCED_BREP_SHAPE", "MANIFOLD_SURFACE_SHAPE")
    found = measure(local, {"solid": {"step": solid}, "faces": {"step": faces}})
    assert found == dict.fromkeys(found, (pytest.approx(2518.9, rel=0.002), 1))


def cube_that_names(files, *, as_parts):
    """The cube's STEP text. Each file holds a further part of it, or else is a document about it."""
    text = CUBE_STEP.read_text()
    cube, context = re.search(r"(#\d+) = PRODUCT_DEFINITION\(.*,(#\d+)\);", text).groups()
    product_context = re.search(r"(#\d+) = PRODUCT_CONTEXT", text)[1]
    entities = ""
    for n, file in enumerate(files, 1000):
        entities += f"""
#{n}0 = DOCUMENT_TYPE('');
#{n}1 = DOCUMENT_FILE('{file}','','',#{n}0,'',$);
#{n}2 = APPLIED_DOCUMENT_REFERENCE(#{n}1,'',({f"#{n}5" if as_parts else cube}));"""
        if as_parts:
            entities += f"""
#{n}3 = PRODUCT('','','',({product_context}));
#{n}4 = PRODUCT_DEFINITION_FORMATION('','',#{n}3);
#{n}5 = PRODUCT_DEFINITION('','',#{n}4,{context});
#{n}6 = NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{cube},#{n}5,$);"""
    return {"step": text.replace("DATA;", f"DATA;{entities}")}


def test_a_step_file_with_only_some_of_its_parts_is_refused(local):
    references = {
        "some": cube_that_names(["lid.stp", "Tür.stp", "lid.stp"], as_parts=True),
        "many": cube_that_names([f"{'folder/' * 30}{n}.stp" for n in range(40)], as_parts=True),
        "a drawing": cube_that_names(["cube.pdf"], as_parts=False),
    }
    some, many, drawn = measure(local, references).values()
    assert some.startswith("reference: the STEP assembly has parts in other files (lid.stp, Tür.stp): ")
    assert many.endswith("/2.stp and 37 more): export it as one file, with its parts")
    assert drawn == (1000, 1)


def test_an_assembly_from_catia_is_refused_with_the_names_of_its_files(local):
    [result] = local.check_references([shared_file("cad/files/assembly-of-other-files.stp")])
    assert "parts in other files (FOOT_FRONT_000.stp, FOOT_BACK_000.stp)" in result


def test_reading_step_loads_no_mesh_library():
    check = (
        "import sys, gaugeblock_workers.shape.step\nassert not {'trimesh', 'manifold3d'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
