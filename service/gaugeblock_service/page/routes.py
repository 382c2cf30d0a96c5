"""The page's routes. They serve the page alone, and are no part of the API."""

import asyncio
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from gaugeblock import Unavailable, __version__
from gaugeblock.errors import FieldError
from gaugeblock_service.api.bodies import BodyReader
from gaugeblock_service.api.problems import AsciiResponse, Problem
from gaugeblock_service.api.replies import as_problems, sole_score
from gaugeblock_service.dispatcher import Batch, Dispatcher
from gaugeblock_service.page import answers, files, history, paths, trying
from gaugeblock_service.page.recorder import Recorder
from gaugeblock_service.queues.base import Usage
from gaugeblock_workers.jobs import LANES

_GONE = "this answer is no longer kept"


def page_routes(dispatcher: Dispatcher, bodies: BodyReader) -> APIRouter:
    settings, recorder, router = dispatcher.settings, Recorder(dispatcher), APIRouter(include_in_schema=False)
    for path, file in paths.FILES.items():
        router.add_api_route(path, files.endpoint_for(file), methods=["GET", "HEAD"])

    async def from_shelf(request: Request, name: str) -> Any:
        caller = request.scope["caller"]
        with as_problems():
            found = settings.recent_answers and await recorder.read(
                lambda: recorder.shelves.part(caller, name)
            )
        if not found:
            raise Problem(404, _GONE)
        return found

    async def admit(request: Request, submission: object, references: Mapping[str, object]) -> Batch:
        return await dispatcher.admit([submission], request.scope["caller"], references, watched=False)

    async def scored(request: Request, batch: Batch) -> Response:
        return _json((await sole_score(batch, dispatcher, request)).model_dump())

    @router.get(paths.LIVE)
    async def live(request: Request, window: str = "5m") -> Response:
        if window not in history.WINDOWS:
            raise Problem.invalid(FieldError("window", f"should be one of {', '.join(history.WINDOWS)}"))
        past, gap = None, recorder.trouble
        try:
            past = await recorder.read(lambda: history.read(recorder.store, history.WINDOWS[window]))
        except Unavailable as error:
            gap = str(error)
        return _json({**_present(dispatcher), "you": request.scope["caller"], "history": past, "gap": gap})

    @router.get(paths.ANSWERS)
    async def recent(request: Request) -> Response:
        caller, most = request.scope["caller"], settings.recent_answers
        with as_problems():
            entries = await recorder.read(lambda: recorder.shelves.entries(caller)) if most else []
        listed = [{name: value for name, value in entry.items() if name != "sizes"} for entry in entries]
        return _json({"most": most, "answers": listed})

    @router.get(paths.ANSWER)
    async def answer(request: Request, key: str = "") -> Response:
        record = await from_shelf(request, answers.record_name(key))
        return _json(await asyncio.to_thread(answers.to_show, record))

    @router.post(paths.DRAWING)
    async def drawing(request: Request, key: str = "") -> Response:
        """Scores a kept answer again, this time with a drawing."""
        record = await from_shelf(request, answers.record_name(key))
        if why := answers.why_undrawable(record):
            raise Problem(409, why)
        references = {name: await from_shelf(request, name) for name in record["references"]}
        with as_problems():
            batch = await admit(request, {**record["submission"], "drawing": True}, references)
        return await scored(request, batch)

    @router.get(paths.SPECS)
    async def specs() -> Response:
        return _json(trying.bundled_specs())

    @router.post(paths.REQUIREMENTS)
    async def requirements(request: Request) -> Response:
        async with bodies.document(request) as body:
            with as_problems():
                return _json(await asyncio.to_thread(trying.requirements_in, body))

    @router.post(paths.SCORE)
    async def score(request: Request) -> Response:
        """As `/score`, but it stays out of the charts and the recent answers."""
        async with bodies.document(request) as submission:
            with as_problems():
                batch = await admit(request, submission, {})
        return await scored(request, batch)

    return router


def _present(dispatcher: Dispatcher) -> dict[str, Any]:
    health, settings = dispatcher.health(), dispatcher.settings
    return {
        "version": __version__,
        "shared": dispatcher.queue.connection is not None,
        "trouble": health.trouble(*LANES),
        "queues": {
            lane: {"jobs": health.depth[lane], "slots": len(health.slots_for(lane))} for lane in LANES
        },
        "callers": {
            name: {
                "weight": settings.weights.get(name, 1),
                "queued": health.callers.get(name, Usage()).queued,
            }
            for name in sorted({*(settings.callers.values() or ["anonymous"]), *health.callers})
        },
    }


def _json(content: object) -> Response:
    return AsciiResponse(content, headers={**files.HEADERS, "Cache-Control": "no-store"})
