"""Parts and references to test with."""

import base64
import itertools
import struct
import uuid

import pytest

from tests.support.samples import ROOT, SHARED

# A 10 mm cube from the origin, exported by CadQuery.
CUBE_STEP = ROOT / "tests" / "support" / "cube.step"


def box(x=10, y=10, z=10, at=(0, 0, 0)):
    return f"cq.Solid.makeBox({x}, {y}, {z}, {at})"


CUBE, HALF = f"result = {box()}", f"result = {box(z=5)}"


def shape(completion=CUBE, reference=CUBE, **fields):
    """A reference that is text is a program."""
    reference = {"code": reference} if isinstance(reference, str) else reference
    return {"kind": "shape", "completion": completion, "reference": reference, **fields}


def unseen(code):
    return f"{code}\n# {uuid.uuid4()}"


def cube_triangles(side=10, at=(0, 0, 0)):
    """Facing outwards."""
    for axis, level in itertools.product(range(3), (0, 1)):
        square = [[level, u, v][-axis:] + [level, u, v][:-axis] for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        a, b, c, d = ([side * unit + low for unit, low in zip(corner, at, strict=True)] for corner in square)
        yield from ((a, b, c), (a, c, d)) if level else ((c, b, a), (d, c, a))


def inside_out(triangles):
    return [triangle[::-1] for triangle in triangles]


def binary_stl(triangles, header=b""):
    records = [struct.pack("<12x9f2x", *itertools.chain(*triangle)) for triangle in triangles]
    return header.ljust(80) + struct.pack("<I", len(records)) + b"".join(records)


def text_stl(triangles):
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in triangle) for triangle in triangles)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid part\n{facets}endsolid part\n".encode()


def stl(content):
    return {"stl": base64.b64encode(content).decode()}


def shared_file(name):
    if not (path := SHARED / name).exists():
        pytest.skip(f"the third-party data file shared/{name} is not beside this checkout")
    return path
