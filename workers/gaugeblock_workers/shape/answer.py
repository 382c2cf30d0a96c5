"""From the BREP that a program made to its mesh. Runs in an inspector that sees no reference."""

from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.shape.parts import filled


def transform(brep: bytes, *, polish: bool = False, validity: bool = False) -> bytes:
    """The mesh, or with `validity` one byte for the kernel's opinion of the part."""
    part = read_brep(brep)
    return bytes([part.isValid()]) if validity else filled(part, polish=polish).to_bytes()
