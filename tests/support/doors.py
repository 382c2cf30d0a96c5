"""Dispatchers in the test's own process, which start far sooner than a server."""

import asyncio
import contextlib
import time

from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.queues.rq import RqQueue
from gaugeblock_service.settings import Settings


@contextlib.contextmanager
def door_on(redis_url, **given):
    settings = Settings(redis_url=redis_url, **given)
    with RqQueue(settings) as queue:
        yield Dispatcher(queue, settings)


async def score(door, submissions, caller=""):
    return await door.collect(await door.admit(submissions, caller))


async def soon(condition, seconds=90):
    """Like `eventually`, while the event loop runs."""
    expires = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < expires, f"still not true after {seconds} s"
        await asyncio.sleep(0.02)
    return value
