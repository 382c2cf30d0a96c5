"""From the text of a STEP file to its shape."""

import io
from typing import Any

import cadquery as cq
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.STEPControl import STEPControl_Reader

from gaugeblock_workers.sandbox.faults import NotBuilt

# So that the message is whole within a result's 300 characters.
_MOST_NAMED, _LONGEST_NAME = 3, 45


def read_step(text: bytes) -> cq.Shape:
    """In millimetres. Raises NotBuilt unless all of the shape is in this text."""
    reader = STEPControl_Reader()
    if reader.ReadStream("reference", io.BytesIO(text)) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise NotBuilt("no_solid", "the text is not STEP in ASCII or UTF-8, or is cut short")
    reader.TransferRoots()
    whole = reader.OneShape()
    if files := _files_of_absent_parts(reader, whole):
        advice = "export it as one file, with its parts"
        raise NotBuilt("no_solid", f"the STEP assembly has parts in other files ({_listed(files)}): {advice}")
    if whole.IsNull():
        raise NotBuilt("no_solid", "the STEP text holds no shape")
    return cq.Shape.cast(whole)


def _files_of_absent_parts(reader: Any, whole: Any) -> list[str]:
    """A part that is present may name a file too, such as its drawing."""
    links = STEPConstruct_ExternRefs(reader.WS())
    links.LoadExternRefs()
    if not (count := links.NbExternRefs()):
        return []
    parts = [links.ProdDef(link + 1) for link in range(count)]
    # The bindings find an entity's shape only by its number.
    model = reader.Model()
    entities = [model.Value(number + 1) for number in range(model.NbEntities())]
    numbers = {id(entity): number for number, entity in enumerate(entities, 1)}
    shapes = (whole if part is None else _shape_of(numbers[id(part)], reader) for part in parts)
    absent = (
        link for link, shape in enumerate(shapes, 1) if shape.IsNull() or not cq.Shape.cast(shape).Faces()
    )
    return list(dict.fromkeys(links.FileName(link) or "unnamed" for link in absent))


def _shape_of(entity: int, reader: Any) -> Any:
    reader.ClearShapes()
    reader.TransferOne(entity)
    return reader.OneShape()


def _listed(files: list[str]) -> str:
    named = ", ".join(
        name if len(name) <= _LONGEST_NAME else f"...{name[-_LONGEST_NAME:]}" for name in files[:_MOST_NAMED]
    )
    return f"{named} and {len(files) - _MOST_NAMED:,} more" if len(files) > _MOST_NAMED else named
