"""A service with the build123d extra. It is installed apart, since the extra replaces the kernel."""

import signal
import subprocess

import pytest

from tests.support.designs import WASHER, design
from tests.support.installs import add
from tests.support.parts import part
from tests.support.processes import Server, eventually, is_running
from tests.support.samples import RIGHT, TOO_THICK, cad, shared_rows
from tests.support.sampling import full_only
from tests.support.shapes import shape, unseen

pytestmark = pytest.mark.xdist_group("embedded")

IMPORT = "from build123d import *\n"
ALGEBRA = "result = Cylinder(10, 2, align=(Align.CENTER, Align.CENTER, Align.MIN)) - Cylinder(3, 9)"
BUILDER = """with BuildPart() as washer:
    with BuildSketch():
        Circle(10)
        Circle(3, mode=Mode.SUBTRACT)
    extrude(amount=2)
"""
BLOCK = "result = cq.Workplane().box(2, 2, 2)"


@pytest.fixture(scope="module", params=["cadquery-ocp-novtk", full_only("cadquery-ocp")])
def server(request, wheel, installed):
    """With each kernel in turn as the last to be installed."""
    add(installed.parent, f"gaugeblock[service,build123d] @ {wheel}")
    add(installed.parent, "--reinstall", "--no-deps", request.param)
    [kernel] = installed.parent.glob("lib/*/site-packages/OCP/OCP.*.so")
    needs = subprocess.run(["ldd", kernel], capture_output=True, text=True, check=True).stdout
    assert ("libvtk" in needs) == (request.param == "cadquery-ocp")
    with Server([installed / "gaugeblock"], slots=1).wait_for() as server:
        yield server
        processes = server.descendants()
        assert server.stop() == 0
        eventually(lambda: not any(map(is_running, processes)))
        assert not list(server.temp.iterdir())


def block(code, **fields):
    return shape(IMPORT + code, BLOCK, **fields)


def test_every_kind_takes_both_modes_as_answers_and_as_references(server):
    items = []
    for program in (IMPORT + ALGEBRA, IMPORT + BUILDER):
        region = {"check": "filled", "region": {"code": program}}
        items += [shape(program, WASHER), shape(WASHER, program), design(program), design(WASHER, region)]
        items += [part(program, WASHER), part(WASHER, program)]
    assert [
        (each["outcome"], each["detail"]) for each in server.batch(items) if each["outcome"] != "pass"
    ] == []


def test_a_wrong_part_earns_what_it_would_in_cadquery(server):
    wrong = IMPORT + ALGEBRA.replace("(3,", "(4,"), WASHER.replace("(3)", "(4)")
    first, second = server.batch([part(program, WASHER) for program in wrong])
    assert (first["reward"], first["detail"]) == (pytest.approx(second["reward"], abs=1e-3), second["detail"])
    assert first["outcome"] == "partial"


def test_a_named_language_needs_no_import_and_allows_no_other(server):
    results = server.batch(
        [
            part(ALGEBRA, WASHER, language="build123d"),
            part(ALGEBRA, BUILDER, language="build123d"),
            part(WASHER, IMPORT + BUILDER, language="cadquery"),
            part(WASHER, WASHER, language="build123d"),
            part(f"from cadquery.cq import Workplane\n{ALGEBRA}", WASHER, language="build123d"),
            part(IMPORT + ALGEBRA, WASHER, language="cadquery"),
        ]
    )
    assert [each["reward"] for each in results] == [1, 1, 1, 0, 0, 0]
    assert all("(the answer must be in " in each["detail"] for each in results[3:])


@pytest.mark.parametrize(
    "code",
    [
        "with BuildPart() as result:\n    Box(2, 2, 2)",
        "with BuildPart():\n    with BuildPart(mode=Mode.PRIVATE):\n        Sphere(9)\n    Box(2, 2, 2)",
        "with BuildPart() as blank:\n    Box(2, 2, 4)\nresult = blank.part & Box(9, 9, 2)",
        "result = Compound(children=[Pos(Z=z) * Box(2, 2, 1) for z in (-0.5, 0.5)])",
        "result = Box(2, 2, 2).solids()",
        "export_step(Box(2, 2, 2), '/no/such/folder/a.step')",
        "import build123d as b\nb.export_step(Box(2, 2, 2), 'a.step'); result = import_step('a.step')",
        "mesher = Mesher(); mesher.add_shape(Box(2, 2, 2)); mesher.write('out/a.3mf')",
        "from ocp_vscode import *\nset_defaults(reset_camera=Camera.KEEP); show(Box(2, 2, 2)); show_all()",
        "result = Box(2, 2, 2); assert Text('A', 5).area and detect_primitives",
        BLOCK,
    ],
)
def test_the_part_is_found(server, code):
    result = server.score(block(code))
    assert result["reward"] == 1, result["detail"]


@pytest.mark.parametrize(
    ("code", "outcome", "cause", "words"),
    [
        ("Box(1, 2)", "runtime_error", "build123d", "line 2, in build123d's Box: TypeError"),
        ("Box(1, 1, 1).moved(1, 2)", "runtime_error", "build123d", "line 2: TypeError"),
        ("Box(1, 1, 1).hole(2)", "runtime_error", "build123d", "no attribute 'hole'"),
        ("fillet(Box(1, 1, 1).edges(), 5)", "runtime_error", "kernel", "in build123d's fillet"),
        ("Box(1, 1, 1 / 0)", "runtime_error", "python", "ZeroDivisionError"),
        ("with BuildPart() as result:\n    pass", "no_solid", None, "no solid"),
        ("result = Circle(1)", "no_solid", None, "no solid"),
        ("import os; os.abort()", "crashed", None, "crashed"),
        ("bytearray(3 << 30)", "out_of_memory", None, "mem_mb"),
        ("open('/proc/self/maps')", "runtime_error", "python", "PermissionError"),
        ("import gaugeblock.tasks.reference", "runtime_error", None, "Error"),
        ("import socket; socket.socket(socket.AF_UNIX)", "runtime_error", None, "PermissionError"),
        ("for n in range(2000): open(str(n), 'w').close()", "too_large", None, "1000 files"),
    ],
)
def test_a_failure_is_the_answer_s_own(server, code, outcome, cause, words):
    result = server.score(block(code))
    assert (result["reward"], result["outcome"]) == (0, outcome)
    assert words in result["detail"]
    assert cause in (None, result["cause"])


def test_a_program_starts_warm_and_leaves_nothing_to_the_next(server):
    vandal = "import build123d\nbuild123d.Box = None\nopen('note', 'w').close()\nBuildPart().__enter__()"
    server.score(block(vandal))
    code = "import os, sys\nassert 'build123d' in sys.modules and 'sklearn' not in sys.modules"
    code += f"\nassert not os.listdir()\n{IMPORT}result = Box(2, 2, 2)"
    assert server.score(shape(code, BLOCK))["reward"] == 1


def test_sets_of_shapes_come_in_one_order(server):
    code = "edges = Box(1, 2, 3).edges()\n"
    code += "assert [each.center() for each in set(edges)] == [each.center() for each in edges]"
    assert server.score(block(f"{code}\n{BLOCK}"))["reward"] == 1


def test_cadquery_answers_score_as_they_do_without_the_extra(server, embedded):
    items = [
        cad(TOO_THICK),
        cad(f"{RIGHT}\ncq.exporters.export(result, 'a.vtp')"),
        cad(f"import build123d\n{RIGHT}"),
        shape(f"# not build123d\nimport sys\nassert 'anytree' not in sys.modules\n{BLOCK}", BLOCK),
        part(WASHER.replace("(3)", "(4)"), WASHER),
        design(WASHER),
    ]
    require_alike(server, embedded, items)
    assert [verdict["reward"] for verdict in verdicts(server, items[1:4])] == [1, 0, 1]


@pytest.mark.full
def test_real_answers_score_as_they_do_without_the_extra(server, embedded):
    pairs = shared_rows("cad/program-step-pairs.jsonl.gz")[::5]
    items = [shape(row["code"], {"step": row["step"]}) for row in pairs]
    items += [cad(row["completion"]) for row in shared_rows("cad/recorded-answers.jsonl")[::10]]
    for start in range(0, len(items), 20):
        require_alike(server, embedded, items[start : start + 20])


def verdicts(service, items, chamfer=float):
    names, results = ("reward", "outcome", "cause", "checks", "metrics"), service.batch(items)
    for metrics in (result["metrics"] for result in results if "chamfer" in result["metrics"]):
        metrics["chamfer"] = chamfer(metrics["chamfer"])
    return [{name: result[name] for name in names} for result in results]


def require_alike(server, embedded, items):
    """A chamfer can differ a little even between two runs on one service."""
    assert verdicts(server, items) == verdicts(embedded, items, lambda value: pytest.approx(value, rel=0.01))


@pytest.mark.full
def test_the_death_of_its_builder_costs_no_answer(server):
    [branch] = server.parts("branch")
    branch.send_signal(signal.SIGKILL)
    eventually(lambda: not is_running(branch))
    assert server.score(block(unseen("result = Box(2, 2, 2)")))["reward"] == 1
