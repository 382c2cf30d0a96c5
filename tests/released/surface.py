"""Lists what programs may rely on. Run it at a release, and add what it prints to surface.txt."""

import ast
import importlib
import inspect
import pkgutil
from pathlib import Path

import typer

PACKAGES = ("gaugeblock", "gaugeblock_cad", "gaugeblock_compact", "gaugeblock_workers", "gaugeblock_service")
PACKAGES += ("gaugeblock_evaluation", "gaugeblock_design", "gaugeblock_part")


def parameters(function):
    """As in a `def`, without annotations. A default that is not a plain value is an ellipsis."""

    def plain(parameter):
        default = parameter.default
        if default is not parameter.empty and not isinstance(default, str | int | float | None):
            default = ...
        return parameter.replace(default=default, annotation=parameter.empty)

    listed = map(plain, inspect.signature(function).parameters.values())
    return str(inspect.Signature(list(listed))).replace("=Ellipsis", "=...")


def flags():
    from gaugeblock_service.cli.app import app

    def walk(command, words):
        for parameter in command.params:
            names = [*parameter.opts, *parameter.secondary_opts]
            for name in names if parameter.param_type_name == "option" else ():
                yield f"flag {words} {name}"
        for name, child in getattr(command, "commands", {}).items():
            yield from walk(child, f"{words} {name}")

    return list(walk(typer.main.get_command(app), "gaugeblock"))


def _public_names(body):
    for node in body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        for target in (each for one in targets for each in getattr(one, "elts", [one])):
            name = getattr(target, "id", None) or getattr(target, "name", "_")
            if not name.startswith("_") and name != "log":
                yield name, node


def _entry(path):
    found = pkgutil.resolve_name(path)
    try:
        own = getattr(found, "__module__", "").startswith("gaugeblock") and inspect.isroutine(found)
        return f"name {path} {parameters(found)}" if own or inspect.isclass(found) else f"name {path}"
    except ValueError:
        return f"name {path}"


def names():
    for package in map(importlib.import_module, PACKAGES):
        below = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for name in [package.__name__, *(module.name for module in below)]:
            if name == "gaugeblock_cad.rubric":  # it needs the legacy API, whose own tests import it
                continue
            module = importlib.import_module(name)
            yield f"name {name}"
            yield from (_entry(f"{name}:{exported}") for exported in getattr(module, "__all__", ()))
            for defined, node in _public_names(ast.parse(Path(module.__file__).read_text()).body):
                yield _entry(f"{name}:{defined}")
                for member, inner in _public_names(node.body if isinstance(node, ast.ClassDef) else ()):
                    if isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef):
                        yield _entry(f"{name}:{defined}.{member}")


if __name__ == "__main__":
    print(*names(), *flags(), sep="\n")
