"""The asyncio client."""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncGenerator, Coroutine, Iterable
from typing import Any, Self

import httpx

from gaugeblock.calls import BatchCall, Call, SingleCall, read_json
from gaugeblock.errors import Unavailable
from gaugeblock.references import ReferenceLike
from gaugeblock.remote import PROBE_INTERVAL, Remote
from gaugeblock.results import Result
from gaugeblock.scorer import Scorer, problems, trials
from gaugeblock.submissions import SubmissionLike


class _Pool:
    """An httpx client for each connection, since httpx's own pool slows quadratically with its size."""

    def __init__(self, options: dict[str, Any], size: int) -> None:
        self._options = options
        self._turns = asyncio.Semaphore(size)
        self._all: list[httpx.AsyncClient] = []
        self._idle: list[httpx.AsyncClient] = []
        self.closer = self._close_with_loop()

    async def post(self, call: Call) -> httpx.Response:
        async with self._turns:
            return await self._request(
                "POST", call.path, content=call.body(), headers=call.headers, timeout=call.timeout
            )

    async def get(self, path: str) -> httpx.Response:
        return await self._request("GET", path)

    async def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        if not self._idle:
            self._all.append(httpx.AsyncClient(**self._options))
            self._idle.append(self._all[-1])
        http = self._idle.pop()
        try:
            return await http.request(method, path, **options)
        finally:
            self._idle.append(http)

    async def _close_with_loop(self) -> AsyncGenerator[None]:
        """A loop finalises its async generators as it shuts down: the last chance to close its sockets."""
        try:
            yield
        finally:
            for http in self._all:
                await http.aclose()


class AsyncClient(Remote, Scorer[Coroutine[Any, Any, Result]]):
    """Scores over HTTP. Safe to use from any number of event loops, to pickle, and to use after a fork."""

    _pools: dict[tuple[int, asyncio.AbstractEventLoop], _Pool]

    async def score(self, submission: SubmissionLike) -> Result:
        return self._only(await self._complete(SingleCall([submission], self.deadline)))

    async def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""
        return await self._complete(BatchCall(submissions, self.deadline))

    async def check_references(
        self,
        references: Iterable[ReferenceLike],
        *,
        variable: str | None = None,
        kind: str = "shape",
        **options: Any,
    ) -> list[str | None]:
        """For each reference, why no answer could be scored against it, or None. Raises Unavailable."""
        return [
            why
            for trial in trials(references, variable, kind, **options)
            for why in problems(await self.score_many(trial))
        ]

    async def info(self) -> dict[str, Any]:
        """The service's versions, limits, live slots and verified sandbox layers."""
        try:
            return dict(read_json(await (await self._pool()).get("/info")))
        except httpx.RequestError as error:
            raise Unavailable(f"the service cannot be reached: {error}") from error

    async def ready(self, wait: float = 0.0) -> bool:
        """Whether the service can score now, or comes to within `wait` seconds."""
        expires = time.monotonic() + wait
        while not (ready := await self._probe()) and time.monotonic() < expires:  # noqa: ASYNC110
            await asyncio.sleep(PROBE_INTERVAL)
        return ready

    async def aclose(self) -> None:
        if pool := self._pools.pop((os.getpid(), asyncio.get_running_loop()), None):
            await pool.closer.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _probe(self) -> bool:
        try:
            return (await (await self._pool()).get("/readyz")).status_code == 200
        except httpx.RequestError:
            return False

    async def _complete(self, call: Call) -> list[Result]:
        pool = await self._pool()
        with contextlib.suppress(TimeoutError):
            while call.unfinished:
                try:
                    async with asyncio.timeout(call.remaining):
                        response = await pool.post(call)
                    pause = call.receive(response)
                except httpx.RequestError as error:
                    pause = call.fail(error)
                await asyncio.sleep(pause)
        return call.results()

    async def _pool(self) -> _Pool:
        owner = os.getpid(), asyncio.get_running_loop()
        if owner not in self._pools:
            for pid, loop in list(self._pools):
                if loop.is_closed():
                    self._pools.pop((pid, loop), None)
            self._pools[owner] = _Pool(self._httpx_options(), self.max_connections)
            await anext(self._pools[owner].closer)
        return self._pools[owner]
