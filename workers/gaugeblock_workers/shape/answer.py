"""From the BREP that a program made to its mesh. Runs in an inspector that sees no reference."""

from gaugeblock_workers.sandbox.inspector import read_brep
from gaugeblock_workers.shape.meshes import MAX_PROGRAM_TRIANGLES, Mesh
from gaugeblock_workers.shape.tessellation import filled


def transform(brep: bytes) -> bytes:
    part = read_brep(brep)
    valid = part.isValid()
    return Mesh.of(filled(part, MAX_PROGRAM_TRIANGLES), valid).to_bytes()
