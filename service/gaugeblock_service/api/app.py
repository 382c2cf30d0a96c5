"""The front door's routes."""

import contextlib
import functools
import math
import re
from collections.abc import AsyncGenerator, Callable
from typing import Any

import prometheus_client
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse

from gaugeblock import Result, __version__
from gaugeblock_service.api import problems, schema
from gaugeblock_service.api.bodies import BodyReader, Contents, batch_contents
from gaugeblock_service.api.gate import Gate
from gaugeblock_service.api.jobs import job_routes
from gaugeblock_service.api.outbox import Outbox
from gaugeblock_service.api.problems import AsciiResponse, Problem
from gaugeblock_service.api.replies import as_problems, results_of, sole_score
from gaugeblock_service.dispatcher import Batch, Dispatcher
from gaugeblock_service.info import describe
from gaugeblock_service.jobs.contents import indexed
from gaugeblock_service.jobs.desk import Desk
from gaugeblock_service.page.routes import page_routes
from gaugeblock_workers.jobs import LANES

_PREFERRED_WAIT = re.compile(r"\bwait\s*=\s*([0-9]{1,9})\b", re.IGNORECASE)


def create_app(dispatcher: Dispatcher) -> FastAPI:
    settings, bodies, outbox = dispatcher.settings, BodyReader(dispatcher.settings), Outbox()
    app = FastAPI(
        title="Gaugeblock",
        summary="Rewards for CAD programs, by spec, reference or requirements, and for text round trips.",
        version=__version__,
        redoc_url=None,
        exception_handlers=problems.HANDLERS,
    )
    app.state.desk = desk = Desk(dispatcher)
    app.add_middleware(outbox.counting)
    app.add_middleware(Gate, callers=settings.callers, metrics=dispatcher.metrics)

    async def admit(request: Request, batch_in: Callable[[Any], Contents]) -> Batch:
        async with bodies.document(request) as document:
            outbox.check_room(request.scope["caller"])
            with as_problems():
                items, references = batch_in(document)
                return await dispatcher.admit(items, request.scope["caller"], references, _max_wait(request))

    async def lines(batch: Batch) -> AsyncGenerator[bytes]:
        async with contextlib.aclosing(dispatcher.stream(batch, patient=True)) as stream:
            async for some in stream:
                yield b"".join(indexed(index, result) + b"\n" for index, result in some)

    @app.post(
        "/score", response_model=Result, responses=schema.SCORE_RESPONSES, openapi_extra=schema.SCORE_BODY
    )
    async def score(request: Request) -> Response:
        """Score one submission. Whatever the model wrote, the answer is a 200 with a reward."""
        batch = await admit(request, lambda body: ([body], {}))
        return AsciiResponse((await sole_score(batch, dispatcher, request)).model_dump())

    @app.post(
        "/score/batch",
        response_model=schema.BatchResults,
        responses=schema.BATCH_RESPONSES,
        openapi_extra=schema.BATCH_BODY,
    )
    async def score_batch(request: Request) -> Response:
        """Results in input order, each with its own status.

        With `Accept: application/x-ndjson`, one result a line as each finishes, with its `index`.
        """
        batch = await admit(request, lambda body: batch_contents(body, settings.max_batch))
        if schema.NDJSON in request.headers.get("accept", "").lower():
            return outbox.stream(batch.caller, lines(batch), schema.NDJSON)
        results = await results_of(batch, dispatcher, request)
        return AsciiResponse({"results": [result.model_dump() for result in results]})

    app.include_router(job_routes(desk, bodies, outbox, settings.max_batch))
    if settings.page:
        app.include_router(page_routes(dispatcher, bodies))

    @app.get("/healthz")
    async def healthz() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @app.get("/readyz", responses=schema.problems(503))
    async def readyz() -> dict[str, str]:
        """Workers that passed their self-test are alive."""
        if trouble := dispatcher.health().trouble(*LANES):
            raise Problem(503, trouble)
        return {"status": "ready"}

    @app.get("/info", responses=schema.problems(401))
    async def info() -> dict[str, Any]:
        """Versions, limits, live slots, and the sandbox layers that every slot has verified."""
        return describe(dispatcher)

    @app.get("/metrics", response_class=PlainTextResponse, responses=schema.problems(401))
    async def metrics() -> Response:
        """For Prometheus."""
        text = prometheus_client.generate_latest(dispatcher.metrics.registry)
        return Response(text, media_type=prometheus_client.CONTENT_TYPE_LATEST)

    app.openapi = functools.cache(lambda: schema.document(app))  # type: ignore[method-assign]
    return app


def _max_wait(request: Request) -> float:
    """A client that would hang up before max_wait says so with RFC 7240's `Prefer: wait=SECONDS`."""
    preferred = _PREFERRED_WAIT.search(request.headers.get("prefer", ""))
    return int(preferred[1]) if preferred else math.inf
