"""From the dispatcher's results and refusals to HTTP's, for every route that scores."""

import contextlib
from collections.abc import Iterator

from fastapi import Request

from gaugeblock import Result, Unavailable
from gaugeblock.errors import InvalidFields
from gaugeblock_service.api.outbox import while_connected
from gaugeblock_service.api.problems import Problem
from gaugeblock_service.dispatcher import Batch, Dispatcher, QueueFull


@contextlib.contextmanager
def as_problems() -> Iterator[None]:
    try:
        yield
    except InvalidFields as invalid:
        raise Problem.invalid(*invalid.errors) from None
    except Unavailable as error:
        raise Problem(429 if isinstance(error, QueueFull) else 503, str(error)) from None


async def results_of(batch: Batch, dispatcher: Dispatcher, request: Request) -> list[Result]:
    async with while_connected(request.receive):
        return await dispatcher.collect(batch)


async def sole_score(batch: Batch, dispatcher: Dispatcher, request: Request) -> Result:
    """Raises a Problem unless the batch's one item is scored."""
    [result] = await results_of(batch, dispatcher, request)
    if result.status == "invalid":
        raise Problem.invalid(*result.errors)
    if result.status != "scored":
        raise Problem(503, result.detail)
    return result
