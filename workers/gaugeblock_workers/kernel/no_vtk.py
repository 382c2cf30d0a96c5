"""Keeping CadQuery whole on the kernel that build123d brings, which has no VTK bridge."""

import importlib
from typing import Any

BRIDGE = ("OCP.IVtkOCC", "OCP.IVtkVTK")


def lacks_bridge() -> bool:
    return not hasattr(importlib.import_module("OCP.OCP"), "IVtkOCC")


def to_poly_data(
    self: Any, tolerance: float | None = None, angularTolerance: float | None = None, normals: bool = False
) -> Any:
    """`Shape.toVtkPolyData` without the edges, so that a program which exports to VTK still runs."""
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
    from vtkmodules.vtkFiltersCore import vtkPolyDataNormals

    corners, triangles = self.tessellate(tolerance or 1e-3, angularTolerance or 0.35)
    data, points, cells = vtkPolyData(), vtkPoints(), vtkCellArray()
    for corner in corners:
        points.InsertNextPoint(corner.toTuple())
    for triangle in triangles:
        cells.InsertNextCell(3, triangle)
    data.SetPoints(points)
    data.SetPolys(cells)
    if not normals:
        return data
    with_normals = vtkPolyDataNormals()
    with_normals.SetInputData(data)
    with_normals.Update()
    return with_normals.GetOutput()
