"""Every check. Each module here defines one, and is found without being named."""

import importlib
import pkgutil

from gaugeblock.kinds.design.requirement import Requirement

CHECKS: dict[str, type[Requirement]] = {
    model.model_fields["check"].default: model
    for found in pkgutil.iter_modules(__path__)
    for module in [importlib.import_module(f"{__name__}.{found.name}")]
    for model in vars(module).values()
    if isinstance(model, type) and issubclass(model, Requirement) and model.__module__ == module.__name__
}
