"""The asyncio client."""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Iterable
from typing import Any, Self, TypeVar

import httpx

from gaugeblock import job_calls, tls
from gaugeblock.calls import Attempts, BatchCall, SingleCall, read_json
from gaugeblock.errors import TlsError, Unavailable
from gaugeblock.jobs import Job
from gaugeblock.references import ReferenceLike
from gaugeblock.remote import NO_RESPONSE, PROBE_INTERVAL, Remote
from gaugeblock.results import Result
from gaugeblock.scorer import Scorer, problems, trials
from gaugeblock.submissions import SubmissionLike

_CallT = TypeVar("_CallT", bound=Attempts)


class _Pool:
    """An httpx client for each connection, since httpx's own pool slows quadratically with its size."""

    def __init__(self, options: dict[str, Any], size: int) -> None:
        self._options = options
        self._turns = asyncio.Semaphore(size)
        self._all: list[httpx.AsyncClient] = []
        self._idle: list[httpx.AsyncClient] = []
        self.closer = self._close_with_loop()

    async def send(self, call: Attempts) -> httpx.Response:
        async with self._turns:
            return await self._request(
                call.method, call.path, content=call.body(), headers=call.headers, timeout=call.timeout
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
        return self._only((await self._complete(SingleCall([submission], self.deadline))).results())

    async def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""
        return (await self._complete(BatchCall(submissions, self.deadline))).results()

    async def submit_job(
        self, submissions: Iterable[SubmissionLike], *, idempotency_key: str | None = None
    ) -> Job:
        """Returns at once. The same key with the same submissions gives the same job, while it is kept."""
        return (await self._complete(job_calls.Submit(submissions, idempotency_key, self.deadline))).answer()

    async def job(self, job: Job | str, wait: float = 0.0) -> Job:
        """How it stands once it has ended, or after `wait` seconds."""
        return (await self._complete(job_calls.Wait(job, wait, self.deadline))).answer()

    async def job_results(self, job: Job | str) -> list[Result]:
        """Waits for its end. Results in input order; what a cancelled job left is `unavailable`."""
        reader = job_calls.Reader(job, 0, self.deadline, eager=False)
        return reader.in_order({index: result async for index, result in self._read(reader)})

    def stream_job(self, job: Job | str, after: int = 0) -> AsyncIterator[tuple[int, Result]]:
        """Each result with its item's index as it finishes, less the first `after`, until the job ends."""
        return self._read(job_calls.Reader(job, after, self.deadline, eager=True))

    async def cancel_job(self, job: Job | str, *, forget: bool = False) -> Job:
        """Its results so far are kept, unless `forget` gives their room back."""
        return (await self._complete(job_calls.cancel(job, forget, self.deadline))).answer()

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
        except NO_RESPONSE as error:
            raise Unavailable(self._unreached(error)) from error

    async def ready(self, wait: float = 0.0) -> bool:
        """Whether the service can score now, or comes to within `wait` seconds."""
        return not await self.why_not_ready(wait)

    async def why_not_ready(self, wait: float = 0.0) -> str | None:
        """Like `ready`, but the reason, or None if it is ready."""
        expires = time.monotonic() + wait
        try:
            while (why := await self._probe()) and time.monotonic() < expires:  # noqa: ASYNC110
                await asyncio.sleep(PROBE_INTERVAL)
        except TlsError as error:
            return str(error)
        return why

    async def aclose(self) -> None:
        if pool := self._pools.pop((os.getpid(), asyncio.get_running_loop()), None):
            await pool.closer.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _probe(self) -> str | None:
        try:
            return self._unready(await (await self._pool()).get("/readyz"))
        except NO_RESPONSE as error:
            return self._unreached(error)

    async def _read(self, reader: job_calls.Reader) -> AsyncIterator[tuple[int, Result]]:
        while call := reader.next_call():
            for indexed in reader.take((await self._complete(call)).answer()):
                yield indexed

    async def _complete(self, call: _CallT) -> _CallT:
        pool = await self._pool()
        with contextlib.suppress(TimeoutError):
            while call.unfinished:
                try:
                    async with asyncio.timeout(call.remaining):
                        response = await pool.send(call)
                    pause = call.receive(response)
                except NO_RESPONSE as error:
                    tls.raise_if_lasting(error, self.url)
                    pause = call.fail(error)
                await asyncio.sleep(pause)
        return call

    async def _pool(self) -> _Pool:
        owner = os.getpid(), asyncio.get_running_loop()
        if owner not in self._pools:
            for pid, loop in list(self._pools):
                if loop.is_closed():
                    self._pools.pop((pid, loop), None)
            self._pools[owner] = _Pool(self._httpx_options(), self.max_connections)
            await anext(self._pools[owner].closer)
        return self._pools[owner]
