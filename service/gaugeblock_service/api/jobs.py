"""The routes of jobs."""

import contextlib
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response

from gaugeblock import Job, UnknownJob
from gaugeblock_service.api import schema
from gaugeblock_service.api.bodies import BodyReader, batch_contents
from gaugeblock_service.api.outbox import Outbox, while_connected
from gaugeblock_service.api.problems import AsciiResponse, Problem
from gaugeblock_service.api.replies import as_problems
from gaugeblock_service.jobs.desk import Desk, TooLarge
from gaugeblock_service.jobs.store import RedisFull, StorageFull

_LONGEST_WAIT = 3600
_NO_ROOM = {"Retry-After": "60"}

_Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="The same key with the same body gives the same job, for as long as that is kept.",
    ),
]
_Wait = Annotated[
    float, Query(ge=0, allow_inf_nan=False, description="Seconds to hold the answer while the job runs.")
]
_After = Annotated[int, Query(ge=0, lt=2**31, description="The `next` of the page before.")]
_Forget = Annotated[bool, Query(description="Also delete its results, and give their room back.")]


def job_routes(desk: Desk, bodies: BodyReader, outbox: Outbox, max_batch: int) -> APIRouter:
    routes = APIRouter()

    @routes.post(
        "/jobs",
        status_code=202,
        response_model=Job,
        responses=schema.NEW_JOB_RESPONSES,
        openapi_extra=schema.BATCH_BODY,
    )
    async def submit_job(request: Request, key: _Key = None) -> Response:
        """Take a batch, and go on with it while nobody is connected."""
        async with bodies.document(request) as document:
            with _as_problems():
                job = await desk.submit(request.scope["caller"], key, *batch_contents(document, max_batch))
        return AsciiResponse(job.model_dump(), 202, {"Location": f"/jobs/{job.id}"})

    @routes.get("/jobs/{id}", responses=schema.JOB_RESPONSES)
    async def get_job(request: Request, id: str, wait: _Wait = 0) -> Job:
        """How a job stands: now, or with `wait` as soon as it ends."""
        with _as_problems():
            async with while_connected(request.receive):
                return await desk.find(request.scope["caller"], id, min(wait, _LONGEST_WAIT))

    @routes.get("/jobs/{id}/results", response_model=schema.JobResults, responses=schema.JOB_PAGE_RESPONSES)
    async def get_job_results(request: Request, id: str, after: _After = 0) -> Response:
        """A page of results in finishing order, each with its item's `index`. Empty if none are new."""
        with _as_problems():
            page = await desk.page(request.scope["caller"], id, after)
        outbox.check_room(request.scope["caller"])
        body = b'{"results":[%b],"next":%d}' % (b",".join(page), after + len(page))
        return Response(body, media_type="application/json")

    @routes.delete("/jobs/{id}", responses=schema.JOB_RESPONSES)
    async def cancel_job(request: Request, id: str, forget: _Forget = False) -> Job:
        """Cancel a job that is running. Its results so far are kept."""
        with _as_problems():
            return await desk.cancel(request.scope["caller"], id, forget=forget)

    return routes


@contextlib.contextmanager
def _as_problems() -> Iterator[None]:
    with as_problems():
        try:
            yield
        except UnknownJob as unknown:
            raise Problem(404, str(unknown)) from None
        except TooLarge as large:
            raise Problem(413, str(large)) from None
        except StorageFull as full:
            raise Problem(429, str(full), headers=_NO_ROOM, limit="job_storage_mb") from None
        except RedisFull as full:
            raise Problem(503, str(full), headers=_NO_ROOM, limit="maxmemory") from None
        except RecursionError:
            raise Problem(400, "the body is nested too deeply") from None
