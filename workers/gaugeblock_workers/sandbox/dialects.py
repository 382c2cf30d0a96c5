"""Finding the part of a program that was written for another harness: an editor, or a script that exports."""

import contextlib
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import cadquery as cq
from OCP.TopoDS import TopoDS_Shape

from gaugeblock_workers.sandbox.faults import NotBuilt

_USUAL_NAMES = ("r", "solid", "part", "final_result")
_VIEWERS = ("cadquery.vis", "ocp_vscode", "jupyter_cadquery")
_OTHER_WRITERS = {
    cq.Shape: ("exportStl", "exportStep", "exportBrep"),
    cq.Assembly: ("save", "export"),
    cq.Workplane: ("exportSvg",),
}


class Dialects:
    """Changes CadQuery for good, so it belongs in a program's own process."""

    def __init__(self, variable: str | None, insist: bool = True) -> None:
        """Unless it is to `insist` on `variable`, a program without one is searched as if none were named."""
        self._variable, self._insist = variable, insist
        self._shown: object = None
        _hash_shapes_in_order()
        export = self._showing(_harmless(cq.exporters.export))
        for module in ("cadquery.occ_impl.exporters", "cadquery.cq", "cadquery.sketch"):
            vars(sys.modules[module])["export"] = export
        for owner, names in _OTHER_WRITERS.items():
            for name in names:
                setattr(owner, name, _harmless(getattr(owner, name)))
        show = self._showing(_nothing)
        for name in _VIEWERS:
            sys.modules[name] = types.ModuleType(name)
            vars(sys.modules[name]).update(show=show, show_object=show)
        cq.vis = sys.modules["cadquery.vis"]
        self.names = {"__name__": "__main__", "show_object": show, "debug": _nothing, "log": _nothing}
        """What CQ-editor defines for a program."""

    def part(self, namespace: dict[str, Any]) -> TopoDS_Shape:
        # A name that holds something else is passed over: `r` is as often a radius.
        candidates = [(f"`{name}`", namespace.get(name)) for name in ("result", *_USUAL_NAMES)]
        candidates.insert(1, ("what was last shown or exported", self._shown))
        if self._variable:
            named = f"`{self._variable}`", namespace.get(self._variable)
            candidates = [named] if self._insist else [named, *candidates]
        for name, value in candidates:
            if _is_geometry(value):
                if not (shapes := _shapes(value)):
                    raise NotBuilt("no_solid", f"{name} holds no shape")
                return cq.Compound.makeCompound(shapes).wrapped
        raise NotBuilt("no_solid", f"there is no part in {' or '.join(name for name, _ in candidates)}")

    def _showing(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            if _is_geometry(subject := arguments[0] if arguments else options.get("obj", options.get("w"))):
                self._shown = subject
            return function(*arguments, **options)

        return call


def _hash_shapes_in_order() -> None:
    """CadQuery keeps edges in sets by their addresses. Their order reaches the mesh, and so the numbers."""
    seen: dict[int, tuple[int, TopoDS_Shape]] = {}  # each is kept alive, or its address could be used again
    cq.Shape.__hash__ = lambda shape: seen.setdefault(shape.hashCode(), (len(seen), shape.wrapped))[0]


def _harmless(write: Callable[..., Any]) -> Callable[..., Any]:
    """The file is not what is scored. It is still written where it can be, since a program may read it."""

    @functools.wraps(write)
    def call(*arguments: Any, **options: Any) -> Any:
        with contextlib.suppress(Exception):
            return write(*arguments, **options)
        return None

    return call


def _nothing(*_: object, **__: object) -> None:
    pass


def _is_geometry(value: object) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_geometry, value))
    return isinstance(value, cq.Workplane | cq.Shape | cq.Assembly | TopoDS_Shape)


def _shapes(value: Any) -> list[Any]:
    if isinstance(value, cq.Assembly):
        return [value.toCompound()]
    if isinstance(value, cq.Workplane | list | tuple):
        items = value.objects if isinstance(value, cq.Workplane) else value
        return [shape for item in items if _is_geometry(item) for shape in _shapes(item)]
    wrapped = getattr(value, "wrapped", value)
    return [] if wrapped.IsNull() else [cq.Shape.cast(wrapped)]
