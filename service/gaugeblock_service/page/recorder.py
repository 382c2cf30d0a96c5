"""Watches the dispatcher. A result costs a few additions; the rest is done once a second, on a thread."""

import asyncio
import contextvars
import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import redis

from gaugeblock import Result, Unavailable
from gaugeblock.fields import BaseSubmission
from gaugeblock.limits import MIB
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.page import answers, history
from gaugeblock_service.page.answers import Seen
from gaugeblock_service.page.shelves import Shelves
from gaugeblock_service.page.stores import MemoryStore, RedisStore, Store, Sums

log = logging.getLogger(__name__)

MOST_AT_A_TIME = 32
"""Answers of one caller, kind and outcome that one write takes. It bounds the cost of a flood."""
_WRITE_SECONDS, _READ_SECONDS = 1.0, 5.0
_MOST_UNWRITTEN = 3600

_T = TypeVar("_T")
_Fresh: TypeAlias = dict[tuple[str, str | None, str], deque[Seen]]


class Recorder:
    """Belongs to the dispatcher's event loop."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        settings, connection = dispatcher.settings, dispatcher.queue.connection
        self.store: Store = RedisStore(connection) if connection else MemoryStore()
        self.shelves = Shelves(self.store, settings.recent_answers, settings.recent_mb * MIB)
        self.trouble: str | None = None
        """Why the last write failed."""
        self._health = dispatcher.queue.health
        self._keeps_answers = settings.recent_answers > 0
        self._tally, self._fresh = history.Tally(), _nothing_fresh()
        self._unwritten = deque[tuple[float, Sums]](maxlen=_MOST_UNWRITTEN)
        # Not the loop's own pool: a Redis that hangs would take the threads that read submissions.
        self._thread = ThreadPoolExecutor(1, "page")
        self._writing: asyncio.Task[None] | None = None
        dispatcher.watchers.append(self._see)

    async def read(self, reader: Callable[[], _T]) -> _T:
        """Runs it where the store may be used. Raises Unavailable."""
        self._start()
        try:
            async with asyncio.timeout(_READ_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(self._thread, reader)
        except (redis.RedisError, TimeoutError) as error:
            raise Unavailable(f"the page's records cannot be read ({type(error).__name__})") from None

    def _see(self, caller: str, submission: BaseSubmission | None, result: Result) -> None:
        self._start()
        self._tally.count(caller, result)
        if self._keeps_answers:
            group = caller, result.kind, history.outcome_of(result)
            self._fresh[group].append(Seen(time.time(), submission, result))

    def _start(self) -> None:
        if not self._writing:
            # Without the context of the request that happens to be first, whose id would be in the log.
            self._writing = asyncio.create_task(self._keep_writing(), context=contextvars.Context())

    async def _keep_writing(self) -> None:
        then, before = time.monotonic(), self._health()
        while True:
            await asyncio.sleep(_WRITE_SECONDS)
            now, after = time.monotonic(), self._health()
            tally, self._tally = self._tally, history.Tally()
            fresh, self._fresh = self._fresh, _nothing_fresh()
            # An outage reports no usage, and all that was ever used would seem new after it.
            usage = after.callers if before.outage else before.callers
            self._unwritten.append((now, tally.sums(usage, after.callers, now - then)))
            then, before = now, after
            try:
                await asyncio.get_running_loop().run_in_executor(self._thread, self._write, fresh)
                self.trouble = None
            except redis.RedisError as error:
                if not self.trouble:
                    log.warning("the page's records cannot be written", extra={"trouble": str(error)})
                self.trouble = f"the page's records cannot be written ({type(error).__name__})"
            except Exception:
                log.exception("the page's records were not written")

    def _write(self, fresh: _Fresh) -> None:
        history.write(self.store, [(time.monotonic() - at, sums) for at, sums in self._unwritten])
        self._unwritten.clear()
        by_caller = defaultdict[str, list[Seen]](list)
        for (caller, _, _), group in fresh.items():
            by_caller[caller] += group
        for caller, all_seen in by_caller.items():
            kept = (answers.to_keep(seen, self.shelves.most_bytes) for seen in all_seen)
            self.shelves.put(caller, [answer for answer in kept if answer])


def _nothing_fresh() -> _Fresh:
    return defaultdict(lambda: deque(maxlen=MOST_AT_A_TIME))
