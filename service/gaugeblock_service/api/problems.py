"""Responses: JSON that can carry any text, and errors as RFC 9457 problems."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gaugeblock.submissions import FieldError

PROBLEM_TYPE = "application/problem+json"
_RETRY_AFTER_SECONDS = 1
_CALLER_LEFT = 499  # only for logs and metrics, as in nginx


def ascii_json(content: Any) -> bytes:
    """Escaped, since a caller's labels may hold a lone surrogate."""
    return json.dumps(content, separators=(",", ":")).encode()


class AsciiResponse(JSONResponse):
    def render(self, content: Any) -> bytes:
        return ascii_json(content)


class Problem(HTTPException):
    def __init__(
        self,
        status: int,
        detail: str,
        errors: Sequence[FieldError] = (),
        headers: Mapping[str, str] | None = None,
        limit: str | None = None,
    ) -> None:
        """`limit` names one that a prompt retry would meet again."""
        super().__init__(status, detail, headers)
        self.errors, self.limit = errors, limit

    @classmethod
    def invalid(cls, *errors: FieldError) -> "Problem":
        return cls(422, "; ".join(map(str, errors)), errors)


def problem_response(error: HTTPException) -> Response:
    status, headers = error.status_code, dict(error.headers or {})
    if status in (429, 503):
        headers.setdefault("Retry-After", str(_RETRY_AFTER_SECONDS))
    content = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": error.detail,
    }
    if isinstance(error, Problem) and error.errors:
        content["errors"] = [field._asdict() for field in error.errors]
    if isinstance(error, Problem) and error.limit:
        content["limit"] = error.limit
    return AsciiResponse(content, status, headers, PROBLEM_TYPE)


async def handle(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CALLER_LEFT)
    if isinstance(error, RequestValidationError):
        error = Problem.invalid(*(FieldError(str(each["loc"][-1]), each["msg"]) for each in error.errors()))
    elif not isinstance(error, HTTPException):
        error = Problem(500, "the service failed; its log says why")
    return problem_response(error)


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (HTTPException, RequestValidationError, ClientDisconnect, Exception), handle
)
