"""The blocking client."""

import os
import threading
import time
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import httpx

from gaugeblock.calls import BatchCall, Call, SingleCall, read_json
from gaugeblock.errors import Unavailable
from gaugeblock.remote import PROBE_INTERVAL, Remote
from gaugeblock.results import Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import SubmissionLike


class _Pool(NamedTuple):
    http: httpx.Client
    turns: threading.Semaphore


class Client(Remote, BlockingScorer):
    """Scores over HTTP. Safe to share between threads, to pickle, and to use after a fork."""

    _pools: dict[int, _Pool]

    def score(self, submission: SubmissionLike) -> Result:
        return self._only(self._complete(SingleCall([submission], self.deadline)))

    def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""
        return self._complete(BatchCall(submissions, self.deadline))

    def info(self) -> dict[str, Any]:
        """The service's versions, limits, live slots and verified sandbox layers."""
        try:
            return dict(read_json(self._pool().http.get("/info")))
        except httpx.RequestError as error:
            raise Unavailable(f"the service cannot be reached: {error}") from error

    def ready(self, wait: float = 0.0) -> bool:
        """Whether the service can score now, or comes to within `wait` seconds."""
        expires = time.monotonic() + wait
        while not (ready := self._probe()) and time.monotonic() < expires:
            time.sleep(PROBE_INTERVAL)
        return ready

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_pools", None):
            self.close()

    def _probe(self) -> bool:
        try:
            return self._pool().http.get("/readyz").status_code == 200
        except httpx.RequestError:
            return False

    def _complete(self, call: Call) -> list[Result]:
        http, turns = self._pool()
        while call.unfinished and turns.acquire(timeout=min(call.remaining, threading.TIMEOUT_MAX)):
            try:
                response = http.post(
                    call.path, content=call.body(), headers=call.headers, timeout=call.timeout
                )
                pause = call.receive(response)
            except httpx.RequestError as error:
                pause = call.fail(error)
            finally:
                turns.release()
            time.sleep(pause)
        return call.results()

    def _pool(self) -> _Pool:
        # No lock, which a fork could inherit held. The loser of a race has opened no connection yet.
        return self._pools.get(os.getpid()) or self._pools.setdefault(
            os.getpid(),
            _Pool(httpx.Client(**self._httpx_options()), threading.Semaphore(self.max_connections)),
        )
