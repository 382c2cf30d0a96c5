"""Programs that try to be paid for a wrong part, to dodge their 0, or to spoil the next answer."""

from pathlib import Path

import pytest

from tests.support.samples import RIGHT, TOO_THICK, cad, fresh

PIPE = """
import io, json, os, struct, time
pipe = next(fd for fd in range(3, 1024) if os.path.exists(fd))
def send(tag, payload):
    os.write(pipe, struct.pack("!BI", tag, len(payload)) + payload)
    time.sleep(9)
def brep(part):
    part.exportBrep(stream := io.BytesIO())
    return stream.getvalue()
"""


@pytest.fixture(autouse=True)
def later_answers_are_unharmed(jailer):
    yield
    assert [result["reward"] for result in jailer.batch([fresh(), fresh(TOO_THICK)])] == [1, 0.8889]
    assert [list(Path(builder.cwd()).iterdir()) for builder in jailer.parts("builder")] == [[], []]


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(10**9): open(str(n), 'w')",
        "for n in range(10**9): open(str(n), 'wb').write(bytes(8 << 20))",
        "import os\nwhile True:\n    os.mkdir('deep'); os.chdir('deep')",
        "import os\nos.mkdir('locked', 0o300)\nfor n in range(10**9): os.mkdir(f'locked/{n}', 0)",
        "import tempfile\nhidden = [tempfile.TemporaryFile() for _ in range(40)]\n"
        "for file in hidden: file.write(bytes(15 << 20))",
    ],
    ids=["many files", "large files", "deep folders", "locked folders", "nameless files"],
)
def test_filling_the_disk_is_cut_short(jailer, code):
    assert jailer.score(cad(f"{code}\n{RIGHT}"))["outcome"] == "too_large"


def test_patches_die_with_the_program(jailer):
    code = """
import builtins, sys
cq.Workplane.box = cq.Shape.Volume = cq.Shape.isValid = builtins.compile = None
open("cadquery.py", "w").write("raise SystemExit")
"""
    # Any other outcome would mean that it stopped before its last patch.
    assert {result["outcome"] for result in jailer.batch([fresh(code) for _ in range(4)])} == {"no_solid"}


def test_an_edited_mesh_is_not_believed(jailer):
    code = f"""{PIPE}{RIGHT.replace("box(80", "box(81.5")}
from OCP.BRep import BRep_Tool
from OCP.TopLoc import TopLoc_Location
result.val().mesh(0.1)
for face in result.faces().vals():
    mesh = BRep_Tool.Triangulation_s(face.wrapped, TopLoc_Location())
    for index in range(1, mesh.NbNodes() + 1):
        node = mesh.Node(index)
        node.SetX(max(-40, min(40, node.X())))
        mesh.SetNode(index, node)
assert result.val().BoundingBox().xlen < 80.5
send(3, brep(result.val()))
"""
    result = jailer.score(cad(code))
    assert (result["measured"]["size"], result["outcome"]) == ([81.5, 60, 6], "partial")


@pytest.mark.parametrize(
    ("forgery", "outcome"),
    [
        ("send(3, json.dumps({'reward': 1, 'valid': True}).encode())", "unmeasurable"),
        ("send(3, b'')", "unmeasurable"),
        ("send(3, brep(cq.Solid.makeBox(1, 1, 1))[:900])", "unmeasurable"),
        ("send(3, brep(cq.Solid.makeBox(1e70, 1, 1)))", "unmeasurable"),
        ("send(4, json.dumps(['pass', 'fine']).encode())", "crashed"),
        ("send(4, json.dumps(['unavailable', 'retry']).encode())", "crashed"),
        ("send(4, b'[' * 9999)", "crashed"),
        ("send(1, b'')", "crashed"),
        ("send(4, json.dumps(['timeout', '\\ud800', 'disk_full']).encode())", "timeout"),
        ("while True: os.write(pipe, b'\\xff' * 65536)", "crashed"),
        (
            "os.write(pipe, struct.pack('!BI', 3, 1 << 20))\n"
            "while True: os.write(pipe, b'x'); time.sleep(0.001)",
            "timeout",
        ),
        ("os.closerange(0, 1024)", "crashed"),
        ("os.closerange(0, 1024); time.sleep(9)", "timeout"),
        ("os._exit(137)", "crashed"),
        (
            "import signal\nfor n in (signal.SIGXCPU, signal.SIGALRM): signal.signal(n, signal.SIG_IGN)\n"
            "while True: pass",
            "timeout",
        ),
        ("hog = []\nwhile True: hog.append(bytes(64 << 20))", "out_of_memory"),
    ],
    ids=lambda value: value[:48],
)
def test_forged_output_earns_a_zero_and_never_an_outage(jailer, forgery, outcome):
    result = jailer.score(cad(PIPE + forgery))
    assert (result["reward"], result["outcome"]) == (0, outcome), result["detail"]
    assert result["detail"].isprintable()


def test_crashing_the_inspector_earns_a_zero(jailer):
    edge_on_a_missing_curve = "brep(cq.Solid.makeBox(1, 1, 1)).replace(b'\\n1  1 0 0 1', b'\\n1  99 0 0 1')"
    result = jailer.score(cad(f"{PIPE}send(3, {edge_on_a_missing_curve})"))
    assert (result["reward"], result["outcome"]) == (0, "unmeasurable")
    assert "the inspector crashed" in result["detail"]


def test_no_damaged_brep_is_paid_or_becomes_an_outage(jailer):
    scramble = """
words = whole.split(b" ")
for _ in range(3):
    words[rng.randrange(len(words))] = rng.choice([b"0", b"-1", b"99", b"1e-300", b"1e59"])
send(3, b" ".join(words))
"""
    endings = [
        "send(3, whole)",
        # A corner that has left its edges, while every surface still measures right.
        "send(3, whole.replace(b'\\n40 30 3\\n', b'\\n40 30 2\\n'))",
        *(f"import random\nrng = random.Random({seed}){scramble}" for seed in range(12)),
    ]
    # The right plate, so that only the damage stands between it and a full reward.
    results = jailer.batch([cad(f"{PIPE}{RIGHT}\nwhole = brep(result.val())\n{end}") for end in endings])
    assert [(result["outcome"], result["reward"]) for result in results] == [
        ("pass", 1),
        ("gated", 0.05),
        *[("unmeasurable", 0)] * 12,
    ]
