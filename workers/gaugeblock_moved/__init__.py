"""Keeps the import paths of earlier releases working. Nothing in this project uses them."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from gaugeblock_moved.paths import MODULES, NAMES


def install() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        for old, new in MODULES.items():
            if f"{name}.".startswith(f"{old}."):
                return ModuleSpec(name, _Alias(new + name.removeprefix(old)))
        if name in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None


class _Alias(Loader):
    """The old path gives the very module that the new one does."""

    def __init__(self, new: str) -> None:
        self._new = new

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._new)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def find(name: str) -> Any:
            if path := NAMES[self.name].get(name):
                return pkgutil.resolve_name(path) if ":" in path else getattr(module, path)
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = find
        super().exec_module(module)


_FINDER = _Finder()
