"""Finding the part of a program that was written for another harness: an editor, or a script that exports."""

import contextlib
import math
import os
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import cadquery as cq
from OCP.TopoDS import TopoDS_Shape

from gaugeblock_workers.sandbox.faults import NotBuilt

CADQUERY_NAMES: dict[str, object] = {"cq": cq, "cadquery": cq, "math": math}
_USUAL_NAMES = ("r", "solid", "part", "final_result")
SHOWN, WRITTEN = "what was last shown or exported", "what was last saved"
_VIEWERS = ("cadquery.vis", "ocp_vscode", "jupyter_cadquery")
_OTHER_WRITERS = {
    cq.Shape: ("exportStl", "exportStep", "exportBrep"),
    cq.Assembly: ("save", "export"),
    cq.Workplane: ("exportSvg",),
}


class Dialects:
    _GEOMETRY: ClassVar[tuple[type, ...]] = (cq.Workplane, cq.Shape, cq.Assembly, TopoDS_Shape)
    _LAST_RESORTS: ClassVar[tuple[str, ...]] = (WRITTEN,)

    def __init__(self, variable: str | None, insist: bool = True) -> None:
        """Unless it is to `insist` on `variable`, a program without one is searched as if none were named."""
        self._variable, self._insist = variable, insist
        self._given: dict[str, object] = {}
        self._folder = Path.cwd()
        show = self._noting(SHOWN, _nothing)
        self.names: dict[str, object] = {"__name__": "__main__", "__file__": str(self._folder / "answer.py")}
        """What a script has, and what CQ-editor adds."""
        self.names |= {"show_object": show, "debug": _nothing, "log": _nothing, "rand_color": _nothing}

    def libraries(self) -> dict[str, object]:
        """What a program need not import."""
        return CADQUERY_NAMES

    def install(self) -> None:
        """Changes CadQuery for good, so it belongs in a program's own process."""
        self._redirect_files()
        viewer, show = types.ModuleType("viewer"), self.names["show_object"]
        vars(viewer).update(show=show, show_object=show, __getattr__=_any_viewer_function)
        sys.modules.update(dict.fromkeys(_VIEWERS, viewer))
        cq.vis = viewer

    def part(self, namespace: dict[str, Any]) -> TopoDS_Shape:
        found = {f"`{name}`": namespace.get(name) for name in ("result", *_USUAL_NAMES)} | self._given
        places = ["`result`", SHOWN, *(f"`{name}`" for name in _USUAL_NAMES), *self._LAST_RESORTS]
        if self._variable:
            found[named := f"`{self._variable}`"] = namespace.get(self._variable)
            places = [named] if self._insist else [named, *places]
        for place in places:
            if self._is_geometry(value := found.get(place)):
                part = cq.Compound.makeCompound(self._shapes(value))
                # The lesser places may hold a step on the way: `r` is as often a radius or a rectangle.
                if place in (places[0], "`result`") or part.Solids():
                    return part.wrapped
        raise NotBuilt("no_solid", f"there is no part in {' or '.join(places)}")

    def _is_geometry(self, value: object) -> bool:
        if isinstance(value, list | tuple):
            return bool(value) and all(map(self._is_geometry, value))
        return isinstance(value, self._GEOMETRY)

    def _shapes(self, value: Any) -> list[Any]:
        if isinstance(value, cq.Assembly):
            return [value.toCompound()]
        if isinstance(value, cq.Workplane | list | tuple):
            items = value.objects if isinstance(value, cq.Workplane) else value
            return [shape for item in items if self._is_geometry(item) for shape in self._shapes(item)]
        wrapped = getattr(value, "wrapped", value)
        return [] if wrapped.IsNull() else [cq.Shape.cast(wrapped)]

    def _redirect_files(self) -> None:
        export = self._noting(SHOWN, self._harmless(cq.exporters.export))
        for module in ("cadquery.occ_impl.exporters", "cadquery.cq", "cadquery.sketch"):
            vars(sys.modules[module])["export"] = export
        for owner, names in _OTHER_WRITERS.items():
            for name in names:
                setattr(owner, name, self._noting(WRITTEN, self._harmless(getattr(owner, name))))
        mkdir = os.mkdir

        def make_folder(path: Any, *arguments: Any, **options: Any) -> None:
            if self._is_ours(Path(os.fsdecode(path))):
                mkdir(path, *arguments, **options)

        os.mkdir = make_folder

    def _noting(self, place: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            if subjects := list(filter(self._is_geometry, (*arguments, *options.values()))):
                self._given[place] = subjects
            return function(*arguments, **options)

        return call

    def _harmless(self, write: Callable[..., Any]) -> Callable[..., Any]:
        """The file is not what is scored. It is written where it can be, since a program may read it."""

        def call(*arguments: Any, **options: Any) -> Any:
            with contextlib.suppress(Exception):
                names = [given for given in (*arguments, *options.values()) if isinstance(given, str | Path)]
                if all(self._is_ours(folder := Path(name).parent) and folder.is_dir() for name in names):
                    return write(*arguments, **options)
            return None

        return call

    def _is_ours(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._folder)


def _any_viewer_function(name: str) -> Callable[..., None]:
    if name.startswith("_"):
        raise AttributeError(name)
    return _nothing


def _nothing(*_: object, **__: object) -> None:
    pass
