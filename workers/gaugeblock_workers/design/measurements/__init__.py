"""Everything that can be measured. Each module here has `measure(subject, ...)`, and is found unnamed."""

import importlib
import pkgutil
from collections.abc import Callable

from gaugeblock_workers.design.facts import Reading

MEASUREMENTS: dict[str, Callable[..., Reading]] = {
    found.name: importlib.import_module(f"{__name__}.{found.name}").measure
    for found in pkgutil.iter_modules(__path__)
}
