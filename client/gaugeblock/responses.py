"""Reading a response, which may come from a proxy and not from the service."""

import json
import re
from typing import Any

import httpx

from gaugeblock.errors import FieldError, GaugeblockError, Unauthorized
from gaugeblock.text import printable

NOT_OURS = "This answer is not Gaugeblock's: check the URL, and any proxy in between"
# A gateway may speak RFC 9457 too, so ours are known by how they begin. These are the refusals of what was
# sent. Any other 400 of ours means that the body was damaged on its way.
_REFUSALS = {400: ("the body is nested",), 413: ("the body is over", "the body holds", "items: ")}
_TAG = re.compile(r"<[^<>]*>")


def problem(response: httpx.Response) -> dict[str, Any]:
    """Empty unless the body is a problem with its `detail`."""
    try:
        document = json.loads(response.content)
    except ValueError:
        return {}
    return document if isinstance(document, dict) and "detail" in document else {}


def refusal(response: httpx.Response) -> list[FieldError] | None:
    """The errors, if the service itself found fault with what was sent."""
    found, status = problem(response), response.status_code
    if found.get("status") != status:
        return None
    if status != 422:
        ours = str(found["detail"]).startswith(_REFUSALS.get(status, ()))
        return [FieldError("", problem_text(response))] if ours else None
    try:
        errors = [FieldError(one["field"], one["message"]) for one in found["errors"]]
        ours = found["detail"] == "; ".join(map(str, errors))
        return [FieldError(*map(printable, error)) for error in errors] if ours else None
    except (TypeError, KeyError):
        return None


def read_json(response: httpx.Response) -> Any:
    """The body of a 200 or a 202. Anything else raises."""
    status = response.status_code
    if status == 401:
        raise Unauthorized(f"{problem_text(response)}. Pass token= or set GAUGEBLOCK_TOKEN.")
    if status == 403:
        raise Unauthorized(f"{problem_text(response)}. {NOT_OURS}. It may want a token in GAUGEBLOCK_TOKEN.")
    if status not in (200, 202):
        hint = f". {NOT_OURS}" * (not problem(response))
        raise GaugeblockError(f"{response.url.path} answered {problem_text(response)}{hint}")
    try:
        return json.loads(response.content)
    except ValueError:
        raise GaugeblockError(f"{response.url.host} did not answer with JSON") from None


def problem_text(response: httpx.Response) -> str:
    if found := problem(response):
        detail = printable(str(found["detail"]), 2000)
    else:
        said = printable(" ".join(_TAG.sub(" ", response.text[:4000]).split()))
        detail = printable(response.reason_phrase) + f" ({said})" * bool(said)
    return f"HTTP {response.status_code}: {detail}"


def retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else 0.0


def cut_short(response: httpx.Response) -> bool:
    return response.status_code == 400 and problem(response).get("detail") == "the body was cut short"


def failure_text(error: Exception) -> str:
    """For a request that got no response."""
    return printable(f"{type(error).__name__}: {error}".removesuffix(": "))
