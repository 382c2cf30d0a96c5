"""Loading CadQuery so that it is safe and cheap to fork. What a program can observe stays as in stock."""

import contextlib
import copy
import ctypes
import functools
import gc
import importlib
import io
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gaugeblock_workers.kernel import allocator, no_vtk

# The patches lean on CadQuery's insides, so any other version is loaded as it comes.
CHECKED_VERSIONS = {"2.8.0"}

# Few programs need these, and they would be a third of the heap that every fork inherits.
_DEFERRED_MODULES = (
    *("casadi", "nlopt", "ezdxf", "ezdxf.entities", *no_vtk.BRIDGE, "vtkmodules"),
    *("vtkmodules.vtkCommonDataModel", "vtkmodules.vtkFiltersCore", "vtkmodules.vtkFiltersExtraction"),
    *("vtkmodules.vtkIOExport", "vtkmodules.vtkIOXML", "vtkmodules.vtkRenderingCore"),
)
# Read while CadQuery is imported, so it must be the real value.
_KNOWN_VALUES = {("ezdxf", "units", "MM"): 4}

_NAMED_PLANES = {
    **dict.fromkeys(("XY", "front"), ((1, 0, 0), (0, 0, 1))),
    **dict.fromkeys(("XZ", "bottom"), ((1, 0, 0), (0, -1, 0))),
    "YZ": ((0, 1, 0), (1, 0, 0)),
    "ZX": ((0, 0, 1), (0, 1, 0)),
    "YX": ((0, 1, 0), (0, 0, -1)),
    **dict.fromkeys(("ZY", "left"), ((0, 0, 1), (-1, 0, 0))),
    "back": ((-1, 0, 0), (0, 0, -1)),
    "right": ((0, 0, -1), (1, 0, 0)),
    "top": ((1, 0, 0), (0, 1, 0)),
}
_MADV_COLLAPSE = 25


def load_kernel() -> dict[str, str]:
    """Import and warm up CadQuery. Returns the versions that decide verdicts."""
    checked = version("cadquery") in CHECKED_VERSIONS
    missing = no_vtk.BRIDGE if no_vtk.lacks_bridge() else ()
    with deferred_imports(*(_DEFERRED_MODULES if checked else missing)):
        import cadquery
    if missing:
        cadquery.Shape.toVtkPolyData = no_vtk.to_poly_data
    cadquery.occ_impl.shapes.setThreads(1)  # before any work: the thread pool does not survive a fork
    if checked:
        _build_one_named_plane(cadquery.Plane)
        _chain_without_a_spare_plane(cadquery.Workplane)
        _parse_common_selectors_once(cadquery.StringSyntaxSelector)
        _list_entities_by_index(cadquery.Shape)
    _warm_up(cadquery)
    return {
        "cadquery": version("cadquery"),
        "kernel": version("cadquery-ocp"),
        "manifold": version("manifold3d"),
        # Buffers of hundreds of megabytes take more time and memory under mimalloc.
        "allocator": "mimalloc" if allocator.in_use() else "system",
    }


def freeze() -> None:
    """Make the heap cheap to fork: out of the collector's reach, and in huge pages where there are any."""
    gc.collect()
    gc.freeze()
    allocator.start_new_heap()
    libc = ctypes.CDLL(None)
    for mapping in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, permissions, _, _, inode, *name = mapping.split()
        if permissions == "rw-p" and inode == "0" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)


class _StandIn(type):
    """A name in a library that is not loaded yet. It is a class, since annotations are built from it."""

    loading = False
    _path: tuple[str, ...]

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if not _StandIn.loading:
            return getattr(cls._real(), name)
        path = (*cls._path, name)
        return _KNOWN_VALUES[path] if path in _KNOWN_VALUES else _stand_in(*path)

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        return cls._real()(*arguments, **options)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls._real())

    def _real(cls) -> Any:
        """Load the library, and put the real things in place of all its stand-ins."""
        for name, module in list(sys.modules.items()):
            for key, value in list(vars(module).items()) if name.startswith("cadquery.") else ():
                if type(value) is _StandIn and _library(value._path) == _library(cls._path):
                    with contextlib.suppress(ImportError):  # the kernel may have no VTK bridge
                        setattr(module, key, _resolve(value._path))
        return _resolve(cls._path)


def _stand_in(*path: str) -> Any:
    return _StandIn(path[-1], (), {"_path": path, "__path__": [], "__spec__": None})


def _library(path: tuple[str, ...]) -> str:
    return path[0].replace("OCP", "vtkmodules").partition(".")[0]


def _resolve(path: tuple[str, ...]) -> Any:
    namespace: dict[str, Any] = {}
    module, *names = path
    if not names:
        return importlib.import_module(module)
    # As a statement, since the first name may be a submodule that is not yet imported.
    exec(f"from {module} import {names[0]}\nfound = {'.'.join(names)}", namespace)
    return namespace["found"]


@contextlib.contextmanager
def deferred_imports(*modules: str) -> Iterator[None]:
    """Only what is imported within it sees the stand-ins: a program's own import finds the real library."""
    sys.modules.update({name: _stand_in(name) for name in modules})
    _StandIn.loading = True
    try:
        yield
    finally:
        _StandIn.loading = False
        for name in modules:
            del sys.modules[name]


def _build_one_named_plane(plane: Any) -> None:
    """Stock builds all twelve planes for every Workplane, and keeps one."""
    stock = plane.named

    @functools.wraps(stock)
    def named(cls: type, stdName: str, origin: Any = (0, 0, 0)) -> Any:
        if isinstance(stdName, str) and stdName in _NAMED_PLANES:
            return plane(origin, *_NAMED_PLANES[stdName])
        return stock(stdName, origin)

    plane.named = classmethod(named)


def _chain_without_a_spare_plane(workplane: Any) -> None:
    """Stock builds an XY plane for every step of a chain, and replaces it at once."""
    stock, stock_init = workplane.newObject, workplane.__init__

    @functools.wraps(stock)
    def new_object(self: Any, objlist: Any) -> Any:
        if type(self) is not workplane or workplane.__init__ is not stock_init:
            return stock(self, objlist)
        step = object.__new__(workplane)
        vars(step).update(
            plane=copy.copy(self.plane), objects=list(objlist), parent=self, ctx=self.ctx, _tag=None
        )
        return step

    workplane.newObject = new_object


def _parse_common_selectors_once(selector: Any) -> None:
    """Parsing ">Z" takes milliseconds. Selectors keep no state, so they can be shared."""
    stock = selector.__init__
    parsed = {sign + axis: selector(sign + axis).mySelector for sign in "<>|#+-" for axis in "XYZ"}

    @functools.wraps(stock)
    def initialise(self: Any, selectorString: Any) -> None:
        if isinstance(selectorString, str) and selectorString in parsed:
            self.selectorString, self.mySelector = selectorString, parsed[selectorString]
        else:
            stock(self, selectorString)

    selector.__init__ = initialise


def _list_entities_by_index(shape: Any) -> None:
    """Iterating over the kernel's map ends in a C++ exception, which is slow to unwind."""
    stock = shape._entities

    def entities(self: Any, topo_type: str) -> list[Any]:
        found = stock(self, topo_type)
        return [found.FindKey(index + 1) for index in range(found.Extent())]

    shape._entities = entities


def _warm_up(cq: Any) -> None:
    """Pay for first calls once. The part is no plate, since every program can read this memory."""
    for _ in range(3):  # often enough for the interpreter to specialise the common paths
        knob = cq.Workplane("XZ").rect(3, 2).extrude(1).edges("|Y").fillet(0.2)
        knob = knob.union(cq.Workplane().box(1, 1, 5)).cut(cq.Workplane("YZ").circle(0.1).extrude(9))
        knob = knob.faces(">Z").workplane().center(0, 0).rarray(0.4, 1, 2, 1).hole(0.3, 1)
        knob = knob.faces("<Z").workplane().pushPoints([(0, 0)]).circle(0.05).cutThruAll()
        knob.faces("<X").workplane().rect(1, 1, forConstruction=True).vertices().moveTo(0, 0)
        knob.translate((1, 0, 0)).val().exportBrep(io.BytesIO())
