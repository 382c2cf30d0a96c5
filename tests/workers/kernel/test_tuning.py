"""Tuned CadQuery in the jail, against stock CadQuery in a plain process."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from gaugeblock_workers.kernel import tuning
from tests.support.samples import RIGHT

PRELUDE = f"""
import hashlib, io, re
{RIGHT}
def brep(part):
    (part.val() if isinstance(part, cq.Workplane) else part).exportBrep(stream := io.BytesIO())
    return stream.getvalue()
def exported(name, part=result):
    cq.exporters.export(part, name)
    return open(name, "rb").read()
def failure(attempt):
    try:
        attempt()
    except Exception as error:
        return repr(error)
"""
# Each leaves what it saw in `seen`.
PROGRAMS = {
    "brep": "seen = brep(result)",
    "step": "exported('a.step'); seen = brep(cq.importers.importStep('a.step'))",
    "stl": "seen = exported('a.stl')",
    "svg": "seen = exported('a.svg')",
    "dxf": "exported('a.dxf', result.section(-3)); back = cq.importers.importDXF('a.dxf')\n"
    "seen = sorted(e.Length() for e in back.edges()),"
    "re.search(r'INSUNITS\\s+70\\s+\\d+', open('a.dxf').read())[0]",
    "vtk": "data = result.val().toVtkPolyData(0.1); import vtkmodules.vtkCommonDataModel as real\n"
    "seen = data.GetNumberOfPoints(), isinstance(data, real.vtkPolyData), exported('a.vtp')[:300]",
    "text": "seen = brep(cq.Workplane().text('Ag', 10, 1))",
    "sketch solver": """
sketch = cq.Sketch().segment((0, 0), (0, 3.0), "s").arc((0.0, 3.0), (1.5, 1.5), (0.0, 0.0), "a")
sketch.constrain("s", "Fixed", None).constrain("s", "a", "Coincident", None)
sketch.constrain("a", "s", "Coincident", None)
seen = round(sketch.constrain("s", "a", "Angle", 45).solve().assemble()._faces.Area(), 6)""",
    "assembly solver": """
parts = cq.Assembly().add(result, name="a").add(cq.Workplane().box(5, 5, 5), name="b")
parts.constrain("a@faces@>Z", "b@faces@<Z", "Plane").solve().export("a.step")
seen = round(parts.toCompound().BoundingBox().zlen, 4)""",
    "own imports": "import casadi, ezdxf, nlopt\n"
    "seen = ezdxf.units.MM, str(casadi.MX.sym('x')), nlopt.LD_SLSQP",
    "planes": """
names = "XY YZ ZX XZ YX ZY front back left right top bottom".split()
planes = [cq.Workplane(name, (1, 2, 3)).plane for name in names]
planes += [cq.Plane.top(), cq.Plane.named(stdName="YZ")]
seen = list(map(repr, planes))
seen += [failure(lambda: cq.Plane.named(*bad)) for bad in (["xy"], [[]], ["XY", "o"])]""",
    "selectors": """
texts = [sign + axis for sign in "<>|#+-" for axis in "XYZ"] * 2 + [">>X[-2]", "%CYLINDER"]
seen = [[s.Center().toTuple() for s in pick(text)] for text in texts for pick in (result.faces, result.edges)]
seen.append(sorted(edge.Center().toTuple() for edge in result.edges("not |Z")))  # a set, so in any order
seen.append(failure(lambda: result.faces(">W")))""",
    "chains": """
class Counted(cq.Workplane):
    made = 0
    def __init__(self, *arguments):
        Counted.made += 1
        super().__init__(*arguments)
first = cq.Workplane("YZ").tag("first")
step = first.newObject([])
seen = list(vars(step)), step._tag, step.plane is first.plane, step.ctx is first.ctx, step.parent is first
seen += type(Counted().box(1, 1, 1).faces()).__name__, Counted.made
seen += (repr(step.workplaneFromTagged("first").plane),)""",
}
STOCK = """
import json, sys, cadquery as cq
digests = {}
for name, code in json.load(sys.stdin).items():
    exec(code, namespace := {"cq": cq})
    digests[name] = namespace["digest"]
open("digests.json", "w").write(json.dumps(digests))
"""


def program(name):
    return f"{PRELUDE}{PROGRAMS[name]}\ndigest = hashlib.sha256(repr(seen).encode()).hexdigest()"


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder, programs = (
        tmp_path_factory.mktemp("stock"),
        json.dumps({name: program(name) for name in PROGRAMS}),
    )
    subprocess.run([sys.executable, "-c", STOCK], input=programs, text=True, cwd=folder, check=True)
    return json.loads((folder / "digests.json").read_text())


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_sees_what_it_would_in_stock_cadquery(local, stock, name):
    result = local.score_cad(f"{program(name)}\nassert digest == {stock[name]!r}, seen", "plate-01")
    assert result.reward == 1, result.detail


def test_the_heavy_libraries_are_not_loaded_for_a_plain_part(local):
    assert version("cadquery") in tuning.CHECKED_VERSIONS
    heavy = "{'casadi', 'ezdxf', 'nlopt', 'vtkmodules'}"
    assert (
        local.score_cad(f"{RIGHT}\nimport sys\nassert not {heavy} & set(sys.modules)", "plate-01").reward == 1
    )


def test_the_faster_allocator_leaves_a_program_all_of_its_memory(local):
    code = f"""{RIGHT}
import ctypes, numpy
assert ctypes.CDLL(None).mi_version()
for mebibytes in (1200, 1900):
    numpy.empty(mebibytes << 20, "uint8")
"""
    assert local.score_cad(code, "plate-01").outcome == "pass"
    assert local.score_cad(code.replace("1900", "2100"), "plate-01").outcome == "out_of_memory"


def test_only_a_workers_cad_work_gives_way(rq):
    def niceness(*parts):
        return {process.nice() for part in parts for process in rq.worker.parts(part)}

    assert niceness("builder", "inspector") == {max(1, os.nice(0))}
    assert niceness("worker") == {os.nice(0)}


@pytest.mark.full
def test_an_unchecked_version_is_loaded_as_it_comes():
    code = """
import sys
from gaugeblock_workers.kernel import tuning
tuning.CHECKED_VERSIONS.clear()
tuning.load_kernel()
print("casadi" in sys.modules, sys.modules["cadquery"].Shape._entities.__module__)
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["True", "cadquery.occ_impl.shapes"]
