"""Logs as one line of fields per event: for people at a terminal, and JSON anywhere else."""

import logging
import sys
from typing import Literal, TypeAlias

import structlog

LogFormat: TypeAlias = Literal["auto", "text", "json"]
LogLevel: TypeAlias = Literal["debug", "info", "warning", "error"]


def configure(level: LogLevel, style: LogFormat) -> None:
    terminal = sys.stderr.isatty()
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if style == "text" or (style == "auto" and terminal):
        renderer = structlog.dev.ConsoleRenderer(
            colors=terminal, repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                _add_own_fields,
                structlog.processors.format_exc_info,
            ],
            processor=renderer,
        )
    )
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    for chatty in ("rq", "uvicorn", "httpx"):
        logging.getLogger(chatty).setLevel(max(logging.WARNING, logging.root.level))


def _add_own_fields(
    logger: logging.Logger, method: str, event: structlog.typing.EventDict
) -> structlog.typing.EventDict:
    """Only ours: RQ attaches a failed job's arguments, which are model text."""
    if event["_record"].name.startswith("gaugeblock"):
        return structlog.stdlib.ExtraAdder()(logger, method, event)
    return event
