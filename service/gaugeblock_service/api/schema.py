"""The OpenAPI document. The scoring routes read their own bodies, so those are described here."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from gaugeblock import Result
from gaugeblock.kinds import registry
from gaugeblock.submissions import KINDS
from gaugeblock_service.api.gate import OPEN_ROUTES
from gaugeblock_service.api.problems import PROBLEM_TYPE

NDJSON = "application/x-ndjson"

EXAMPLES = {name: kind.example for name, kind in registry.KINDS.items()}
_PROBLEMS = {
    400: "The body is not JSON.",
    401: "The bearer token is missing or wrong.",
    404: "The caller has no such job. It may have expired.",
    408: "The body arrived too slowly.",
    413: "The body or the batch is over its limit.",
    415: "The body was not sent as JSON.",
    422: "A field is wrong, and `errors` names it.",
    429: "The caller has all the work or results that it may. Retry after `Retry-After` seconds.",
    503: "The service cannot score now. There is no reward, which is not a 0. Retry.",
}
_REF = "#/components/schemas/{model}"
_SUBMISSION = {"oneOf": [{"$ref": _REF.format(model=model.__name__)} for model in KINDS.values()]}


class BatchResults(BaseModel):
    results: list[Result]


class IndexedResult(Result):
    index: int = Field(description="Of its item in the job's `items`.")


class JobResults(BaseModel):
    results: list[IndexedResult]
    next: int = Field(description="The `after` of the next page.")


class ProblemDetails(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    errors: list[dict[str, str]] = []
    limit: str | None = None


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {PROBLEM_TYPE: {"schema": {"$ref": _REF.format(model="ProblemDetails")}}}
    return {status: {"description": _PROBLEMS[status], "content": content} for status in statuses}


def _request_body(schema: dict[str, Any], examples: dict[str, Any]) -> dict[str, Any]:
    named = {name: {"summary": name, "value": value} for name, value in examples.items()}
    content = {"application/json": {"schema": schema, "examples": named}}
    return {"requestBody": {"required": True, "content": content}}


SCORE_BODY = _request_body(_SUBMISSION, EXAMPLES)
SCORE_RESPONSES = problems(*sorted(_PROBLEMS.keys() - {404}))
BATCH_BODY = _request_body(
    {
        "type": "object",
        "properties": {
            "items": {"type": "array", "items": _SUBMISSION},
            "references": {
                "type": "object",
                "description": "References that items name, so that a group sends each once.",
                "additionalProperties": {"$ref": _REF.format(model="Reference")},
            },
        },
        "required": ["items"],
        "additionalProperties": False,
    },
    {"One of each kind": {"items": list(EXAMPLES.values())}},
)
BATCH_RESPONSES = {200: {"content": {NDJSON: {}}}, **problems(*sorted(_PROBLEMS.keys() - {404, 503}))}
_LOCATION = {"Location": {"description": "The job's path.", "schema": {"type": "string"}}}
NEW_JOB_RESPONSES = {202: {"description": "The job is kept.", "headers": _LOCATION}, **SCORE_RESPONSES}
JOB_RESPONSES = problems(401, 404, 422, 503)
JOB_PAGE_RESPONSES = problems(401, 404, 422, 429, 503)


def document(app: FastAPI) -> dict[str, Any]:
    openapi = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    models: list[type[BaseModel]] = [*KINDS.values(), ProblemDetails]
    schemas = models_json_schema([(model, "validation") for model in models], ref_template=_REF)[1]["$defs"]
    for model in KINDS.values():
        schemas[model.__name__]["required"].insert(0, "kind")
    openapi["components"]["schemas"].update(schemas)
    openapi["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in openapi["paths"].items():
        for operation in operations.values():
            # The empty alternative stands for a service that has no tokens.
            operation["security"] = [] if path in OPEN_ROUTES else [{"token": []}, {}]
    return openapi
