"""Plain programs share a process, and none can tell."""

import contextlib
import itertools
import random

import psutil
import pytest

from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox import reuse
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.slot import ProgramSlot
from gaugeblock_workers.spot_checks import Reuse
from tests.support.reuse import SCRIPT, afresh, both_ways, offered
from tests.support.samples import RIGHT, cad, shared_rows
from tests.support.sampling import sampled, sized
from tests.support.shapes import CUBE, HALF

BOX = "\nresult = cq.Workplane().box(1, 2, 3)"
# It leans on defaults, named planes, selectors, builtins and modules, and makes no boolean whose digits vary.
WITNESS = """
import cadquery
from math import *
shapes = [cq.Solid.makeBox(1, 2, 3), cq.Solid.makeCylinder(1, sqrt(pi)), cq.Solid.makeCone(2, 1, len("ab"))]
shapes += [cq.Workplane(cq.Plane.XY()).wedge(1, 2, 3, 0, 0, 1, 1).val()]
shapes += [cq.Workplane("XZ").cylinder(math.e, 1).val()]
shapes += [cq.Workplane().placeSketch(cq.Sketch().rect(1, 2)).extrude(1).faces(">Z").val()]
shapes += [cq.Face.makeFromWires(cq.Wire.makeCircle(1, (0, 0, 0), (0, 0, 1))), cq.Edge.makeCircle(2)]
result = cadquery.Compound.makeCompound(shapes)
"""
LEAVERS = {
    "patch a class": "cq.Workplane.box = None",
    "patch a module": "math.pi = 3",
    "delete a method": "del cq.Solid.makeBox",
    "mutate a default": "cq.Solid.makeBox.__func__.__defaults__[0].x = 9",
    "mutate a default plane": "cq.Plane.XY().xDir.wrapped.SetX(-1)",
    "move a shared location": "cq.Sketch().locs[0].wrapped.Identity()",
    "fill a default list": "cq.Face.makeFromWires.__func__.__defaults__[0].append(1)",
    "a method on a class as self": "cq.Workplane.tag(cq.Workplane, 'x')",
    "hand a class to CadQuery": "cq.Workplane().add(cq.Solid).copyWorkplane(cq.Workplane)",
    "hand a module to CadQuery": "cq.Workplane(math).newObject([cq]).tag(cq)",
    "a class of its own": (
        "class Part(cq.Workplane):\n    def __del__(self):\n        cq.Solid.makeBox = None\np = Part()"
    ),
    "a generator's finally": (
        "def g():\n    try:\n        yield\n    finally:\n        1 / 0\nh = g()\nfor _ in h:\n    break"
    ),
    "a generator's frame": "(x for x in ()).gi_frame.f_builtins['len'] = None",
    "a callback": "cq.Workplane().pushPoints([(0, 0)]).eachpoint(lambda at: at.wrapped.Identity())",
    "a callback that keeps": (
        "kept = []\ncq.Workplane().box(1, 1, 1).each(lambda one: kept.append(one) or one)"
    ),
    "a format string": "'{0.__globals__[math].pi}'.format(cq.Workplane.box)",
    "a traceback": (
        "try:\n    1 / 0\nexcept Exception as e:\n    e.__traceback__.tb_frame.f_back.f_globals.clear()"
    ),
    "builtins": "__builtins__['len'] = None",
    "shadow builtins": "len = None\nsqrt = None\npi = 3",
    "a match pattern": "match cq.Workplane():\n    case object(ctx=ctx):\n        ctx.tolerance = 9",
    "random": "import random\nrandom.seed(5)",
    "NumPy": "import numpy\nnumpy.seterr(all='raise')\nnumpy.random.seed(5)",
    "kernel settings": "from OCP.BRepLib import BRepLib\nBRepLib.Precision_s(1)",
    "a font": "cq.Workplane().text('a', 1, 1, fontPath='x.ttf')",
    "swallow the refusal": "try:\n    cq.Workplane().Volume\nexcept:\n    pass",
    "swallow it in a finally": (
        "def f():\n    try:\n        cq.Workplane().Volume\n    finally:\n        return\nf()"
    ),
    "overflow the stack": "def f():\n    f()\ntry:\n    f()\nexcept RuntimeError:\n    pass",
    "crash": "cq.Workplane().circle(0.00035912).extrude(0.00143648, taper=-1)",
    "take all memory": "x = [0] * 10**10",
}
HARMLESS = {
    "hand a class to CadQuery",
    "hand a module to CadQuery",
    "a callback that keeps",
    "shadow builtins",
}
PEEKERS = [
    "str(cq.Workplane())",
    "f'{cq.Workplane()!r}'",
    "'%s' % (cq.Workplane(),)",
    "list(map(str, [[lambda: 0]]))",
    "t = '%s'\nt %= cq.Workplane()",
    "try:\n    [].index(cq.Workplane())\nexcept ValueError as error:\n    str(error)",
    "id(cq)",
    "list({cq.Workplane(), cq.Workplane()})",
    "{cq.Workplane(): 1}.keys() | [1]",
    "f'{cq}'",
    "x = []\nf'{x!r:{x.append(cq.Workplane()) or 1}}'",
]
# Each once built one part in the reused process, and another in a fresh fork.
TELLERS = {
    "equal methods": "told = cq.Solid.makeBox == cq.Solid.makeBox",
    "one function twice": "told = debug is log",
    "a function in a list": "told = debug in [log]",
    "hash a method": "try:\n    told = {cq.Solid.extrudeLinear: 1}\nexcept TypeError:\n    told = 0",
    "a folded number": "n = 3000\ntold = 7000 % 4000 is n",
    "a folded NaN": "f = lambda: [1e999 % (1 + 1)]\ntold = f() == f()",
    "an error that cannot be shown": "try:\n    {}[10**5000]\nexcept KeyError:\n    told = 1",
    "a failing except clause": (
        "def f(n):\n    return n and f(n - 1)\ntry:\n    told = f(930)\nexcept undefined:\n    pass"
    ),
}
ERRORS = [
    "result = cq.Workplane().box(1, 1, 1).faces('>Z').fillet(5)",
    "result = (cq.Workplane()\n  .box(1, 1, 1)\n  .faces('>Q')\n  .hole(1))",
    "result = cq.Workplane(nothing=1)",
    "result = cq.Workplane().box(1)",
    "x = 5 % 0",
    "def f(a):\n    return math.sqrt(a)\nf(-1)",
    "result = undefined",
    "result = 5",
    "assert isinstance(cq.Vector(), (int, cq.Workplane)), f'{__name__} {cq.Vector(1, 2)}'",
]


@pytest.fixture(scope="module")
def slot():
    with contextlib.closing(ProgramSlot(reuse=Reuse(sampled_share=0))) as slot:
        yield slot


@pytest.fixture(scope="module")
def witnessed(slot):
    brep = afresh(slot, WITNESS)
    assert isinstance(brep, bytes)
    return brep


def process_of(slot):
    builder = psutil.Process(slot.jail().builder._process.pid)
    return next((each.pid for each in builder.children() if each.name() == "plain"), None)


def run(slot, submission, limits=None, caller="tests"):
    submission = parse_submission(submission)
    fetch = lambda _: submission.reference  # noqa: E731
    return slot.run(job_for(submission, limits or Limits()), fetch, caller)


@pytest.mark.parametrize("name", LEAVERS)
def test_nothing_is_left_behind(slot, witnessed, name):
    made = offered(slot, LEAVERS[name] + BOX)
    assert made is None or (name in HARMLESS and made == afresh(slot, LEAVERS[name] + BOX))
    assert offered(slot, WITNESS) == witnessed


@pytest.mark.parametrize("code", PEEKERS)
def test_what_would_show_an_address_runs_in_a_fresh_fork(slot, code):
    assert (offered(slot, code + BOX), isinstance(afresh(slot, code + BOX), bytes)) == (None, True)


@pytest.mark.parametrize("name", TELLERS)
def test_a_program_cannot_tell_where_it_runs(slot, name):
    code = TELLERS[name] + "\nresult = cq.Solid.makeBox(1, 1, 2 if told else 1)"
    assert isinstance(fresh := afresh(slot, code, **SCRIPT), bytes)
    assert offered(slot, code, **SCRIPT) in (None, fresh)


def test_everyday_comparisons_and_formats_are_plain(slot):
    code = "n = 3\nassert n is not None and n % 2 == 1 and (n > 1) is True, f'{n:{n}.1f}' + '%d' % n" + BOX
    assert offered(slot, code) == afresh(slot, code)


@pytest.mark.parametrize("code", ERRORS)
@pytest.mark.parametrize("options", [{}, SCRIPT], ids=["plate", "script"])
def test_an_error_reads_the_same(slot, code, options):
    assert offered(slot, code, **options) == afresh(slot, code, **options)


def test_a_script_is_plain_and_keeps_nothing_of_the_last(slot):
    shown = "if __name__ == '__main__':\n    show_object(cq.Workplane().box(1, 1, 1), name=f'{1:.2f}')"
    assert offered(slot, shown, **SCRIPT) == afresh(slot, shown, **SCRIPT)
    assert offered(slot, "x = 1", **SCRIPT)[0] == "no_solid"
    assert "NameError" in offered(slot, "x", **SCRIPT)[1]


def generated(seed):
    """Calls on anything that a plain program can hold, with anything as their arguments."""
    from gaugeblock_workers.kernel.plain import vocabulary

    rng, lines = (
        random.Random(seed),
        [("v = [cq, math, cq.Workplane, cq.Solid, cq.Vector, str, 1, 2.5, 'XY', (1, 2), (0, 0, 1), []]")],
    )
    makers = {
        "Workplane": "cq.Workplane().box(3, 2, 1)",
        "Sketch": "cq.Sketch()",
        "Solid": "cq.Solid.makeBox(1, 1, 1)",
    }
    makers |= {"Vector": "cq.Plane.XY().xDir", "Plane": "cq.Plane.XY()", "Location": "cq.Location()"}
    calls = [
        (makers[each.__name__], sorted(names))
        for each, names in vocabulary.ATTRIBUTES.items()
        if each.__name__ in makers
    ]
    calls += [
        (f"cq.{each.__name__}", sorted(names))
        for each, names in vocabulary.MEMBERS.items()
        if isinstance(each, type)
    ]
    lines.append(f"v += [{', '.join(makers.values())}, lambda *a: v.extend(a) or a[0]]")
    for _ in range(6):
        owner, names = rng.choice(calls)
        arguments = ", ".join(f"v[{rng.randrange(-9, 12)}]" for _ in range(rng.randrange(4)))
        lines.append(
            f"try:\n    v.append({owner}.{rng.choice(names)}({arguments}))\nexcept Exception:\n"
            "    v.append(0)"
        )
    return "\n".join([*lines, "result = cq.Solid.makeBox(1, 1, 1 + v.count(0))"])


def test_generated_programs_build_the_same_and_leave_nothing(slot, witnessed):
    decided = 0
    for seed in range(count := sized(40, 600)):
        if (made := offered(slot, code := generated(seed))) is not None:
            decided += 1
            assert made == afresh(slot, code), code
        assert offered(slot, WITNESS) == witnessed, code
    assert decided > count / 4


def test_shared_programs_give_the_same_result_in_any_order(slot):
    rows = sampled(shared_rows("cad/recorded-answers.jsonl"), 24)
    submissions = [cad(row["completion"], spec=row.get("spec") or row["spec_id"]) for row in rows]
    found = [both_ways(slot, each) for each in random.Random(0).sample(submissions, len(submissions))]
    assert "DIFFERENT" not in found
    assert found.count("fresh fork") < len(found) / 4


def test_a_changed_default_would_end_the_process():
    from gaugeblock_workers.kernel.plain.defaults import SharedDefaults

    shared = SharedDefaults()
    vector = next(each for each in shared.values if hasattr(each, "x"))
    before, vector.x = vector.x, 9
    changed, vector.x = shared.are_intact(), before
    assert (changed, shared.are_intact()) == (False, True)


def test_it_is_replaced_between_callers_and_after_so_many(slot, monkeypatch):
    monkeypatch.setattr(reuse, "MOST_ANSWERS", 3)
    seen = []
    for caller in "aabbbb":
        offered(slot, BOX, caller)
        seen.append(process_of(slot))
    assert (seen[0] == seen[1], seen[1] == seen[2], seen[2] == seen[3], seen[4]) == (True, False, True, None)


def test_it_is_replaced_once_it_has_grown(slot):
    offered(slot, BOX)
    before = process_of(slot)
    offered(slot, "x = [0] * 40_000_000\nx.append(x)" + BOX)
    assert before is not None
    assert process_of(slot) is None


def test_a_limit_there_decides_nothing(slot):
    failed = slot.events["reuse_failed"]
    assert run(slot, cad("x = [0] * 40_000_000\n" + RIGHT), Limits(mem_mb=512)).reward == 1
    assert run(slot, cad("n = 1\nwhile n:\n    pass"), Limits(exec_timeout=0.3)).outcome == "timeout"
    assert slot.events["reuse_failed"] - failed == 2


def test_a_reference_never_runs_there(slot):
    offers = slot.events["reuse_ran"] + slot.events["reuse_declined"]
    assert run(slot, {"kind": "shape", "completion": HALF, "reference": {"code": CUBE}}).reward == 0.5
    assert slot.events["reuse_ran"] + slot.events["reuse_declined"] == offers + 1


def test_a_kill_from_outside_costs_the_answer_nothing(slot):
    offered(slot, BOX)
    failed = slot.events["reuse_failed"]
    psutil.Process(process_of(slot)).kill()
    assert (run(slot, cad()).reward, slot.events["reuse_failed"] - failed) == (1, 1)


def test_a_builder_that_dies_under_it_costs_the_answer_nothing(slot, monkeypatch):
    offered(slot, BOX)
    builder, attempt = slot.jail().builder._process, reuse.ReusedProcess.attempt

    def killing_first(*arguments):
        builder.kill()
        builder.wait()
        return attempt(*arguments)

    monkeypatch.setattr(reuse.ReusedProcess, "attempt", killing_first)
    assert (run(slot, cad()).reward, slot.events["builder_restarts"]) == (1, 1)


def test_a_huge_error_reads_the_same(slot):
    code = "raise ValueError(chr(0x1F600) * 10**6 + chr(0xD800))"
    assert offered(slot, code) == afresh(slot, code)


@pytest.mark.parametrize("odd_run", [0, 1], ids=["reused", "fresh"])
def test_a_verdict_that_varies_by_chance_leaves_reuse_on(slot, monkeypatch, odd_run):
    monkeypatch.setattr(slot, "reuse", Reuse(sampled_share=1))
    jail, runs, unsteady = slot.jail(), itertools.count(), slot.events["reuse_unsteady"]
    build = jail.build_answer
    monkeypatch.setattr(
        jail, "build_answer", lambda code, limits: build("x" if next(runs) == odd_run else code, limits)
    )
    assert run(slot, cad()).reward == (0 if odd_run else 1)
    assert (slot.reuse.on, slot.events["reuse_unsteady"] - unsteady) == (True, 1)


def test_a_disagreement_turns_reuse_off_and_the_fresh_verdict_stands(slot, monkeypatch, caplog):
    monkeypatch.setattr(slot, "reuse", Reuse(sampled_share=1))
    checked = slot.events["reuse_checked"]
    assert (run(slot, cad()).reward, slot.events["reuse_checked"] - checked, slot.reuse.on) == (1, 1, True)
    attempt = reuse.ReusedProcess.attempt
    monkeypatch.setattr(
        reuse.ReusedProcess,
        "attempt",
        lambda self, request, *rest: attempt(self, request.replace(b"60, 6", b"60, 9"), *rest),
    )
    assert [run(slot, cad()).reward for _ in range(2)] == [1, 1]
    assert (slot.events["reuse_disagreements"], slot.status.reuse, process_of(slot)) == (1, False, None)
    assert "reuse is off" in caplog.text
