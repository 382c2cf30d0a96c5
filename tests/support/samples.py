"""Submissions to test with."""

import gzip
import json
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"

SPEC = {"length": 80, "width": 60, "thickness": 6, "hole_diameter": 6.5, "edge_margin": 10}
RIGHT = (
    'result = cq.Workplane().box(80, 60, 6).faces(">Z").workplane()'
    ".rect(60, 40, forConstruction=True).vertices().hole(6.5)"
)
TOO_THICK = RIGHT.replace("60, 6)", "60, 9)")
ENDLESS = "while True:\n    pass"


def cad(completion=RIGHT, **fields):
    return {"kind": "cad", "completion": completion, "spec": "plate-01", **fields}


def fresh(code=RIGHT, **fields):
    """A program that no cache has seen."""
    return cad(f"{code}\n# {uuid.uuid4()}", **fields)


def slow(seconds, code=RIGHT, **fields):
    return fresh(f"import time\ntime.sleep({seconds})\n{code}", **fields)


def marked(seconds):
    """A right answer that can be seen running."""
    return fresh(f"import time\nmark = open('running', 'w')\ntime.sleep({seconds})\n{RIGHT}")


def roundtrip(original="hello world", code="hw", text=None, **fields):
    sender, receiver = f"<code>{code}</code>", f"<text>{original if text is None else text}</text>"
    return {"kind": "roundtrip", "original": original, "sender": sender, "receiver": receiver, **fields}


def shared_rows(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"the third-party data file shared/{name} is not beside this checkout")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]
