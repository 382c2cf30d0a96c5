"""Finding the part of a build123d program, in builder mode or algebra mode."""

import math
import sys
from typing import Any

import build123d as bd
from build123d.build_common import Builder

from gaugeblock_workers.kernel.dialects import CADQUERY_NAMES, SHOWN, WRITTEN, Dialects

_BUILT = "the last BuildPart"
_NAMES = {name: getattr(bd, name) for name in bd.__all__} | {"bd": bd, "build123d": bd, "math": math}
_EXPORTS = [name for name in bd.__all__ if name.startswith("export_")]
# What programs take from `from ocp_vscode import *`.
_VIEWER_NAMES = (
    *("show_all", "show_objects", "show_clear", "reset_show", "push_object", "save_screenshot"),
    *("set_port", "set_defaults", "reset_defaults", "set_viewer_config", "set_colormap"),
    *("Camera", "Collapse", "ColorMap"),
)


class _Inert:
    """Stands for a viewer's function, or for one of its settings such as `Camera.KEEP`."""

    def __call__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class Build123dDialects(Dialects):
    _GEOMETRY = (*Dialects._GEOMETRY, bd.Shape, Builder)
    _LAST_RESORTS = (WRITTEN, _BUILT)

    def __init__(self, variable: str | None, insist: bool = True, alone: bool = False) -> None:
        """A program that is to use build123d `alone` cannot import CadQuery."""
        super().__init__(variable, insist)
        self._alone = alone
        self.names["show"] = self.names["show_object"]

    def libraries(self) -> dict[str, object]:
        return _NAMES if self._alone else CADQUERY_NAMES | _NAMES

    def install(self) -> None:
        super().install()
        vars(sys.modules["ocp_vscode"]).update(dict.fromkeys(_VIEWER_NAMES, _Inert()))
        for name in _EXPORTS:
            self.names[name] = export = self._noting(SHOWN, self._harmless(getattr(bd, name)))
            vars(bd)[name] = vars(bd.exporters3d)[name] = export
        bd.Mesher.add_shape = self._noting(WRITTEN, bd.Mesher.add_shape)
        for writer in (bd.Mesher, bd.ExportSVG, bd.ExportDXF):
            writer.write = self._harmless(writer.write)
        bd.BuildPart.__exit__ = self._noting(_BUILT, bd.BuildPart.__exit__)
        if self._alone:
            for name in [name for name in sys.modules if name.startswith("cadquery.")]:
                del sys.modules[name]
            sys.modules["cadquery"] = None  # type: ignore[assignment]

    def _shapes(self, value: Any) -> list[Any]:
        if isinstance(value, Builder):
            value = value._output_obj()
        empty = value is None or (isinstance(value, bd.Shape) and not value)
        return [] if empty else super()._shapes(value)
