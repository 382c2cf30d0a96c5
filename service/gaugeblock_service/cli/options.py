"""A flag for each setting, made from its field so that the two cannot drift apart."""

import functools
import inspect
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from gaugeblock import GaugeblockError
from gaugeblock_service.settings import Settings

Command = Callable[..., None]

_CONFIG = typer.Option(envvar="GAUGEBLOCK_CONFIG", help="A TOML file of settings.", show_envvar=False)


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command `--config` and these settings' flags. Its first argument receives the Settings."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(config: Path | None, **arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in names}
            try:
                command(Settings.load(config, **flags), **arguments)
            except GaugeblockError as error:
                typer.echo(f"gaugeblock: {error}", err=True)
                raise typer.Exit(1) from None

        own = list(inspect.signature(command).parameters.values())[1:]
        added = [_parameter("config", Annotated[Path | None, _CONFIG]), *map(_flag, names)]
        run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return run

    return decorate


def _flag(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    choices = (
        typing.get_args(field.annotation) if typing.get_origin(field.annotation) is typing.Literal else ()
    )
    plain_default = isinstance(field.default, str | int | float)
    option = typer.Option(
        help=f"{field.description} Default: {field.default}." if plain_default else field.description,
        metavar="|".join(choices) or None,
        show_default=False,
    )
    kind: Any = field.annotation if field.annotation in (bool, int, float) else str
    return _parameter(name, Annotated[kind | None, option])


def _parameter(name: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
