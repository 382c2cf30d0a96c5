"""The blocking client."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

import httpx

from gaugeblock import job_calls, tls
from gaugeblock.calls import Attempts, BatchCall, SingleCall, read_json
from gaugeblock.errors import TlsError, Unavailable
from gaugeblock.jobs import Job
from gaugeblock.remote import NO_RESPONSE, PROBE_INTERVAL, Remote
from gaugeblock.results import Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import SubmissionLike

_CallT = TypeVar("_CallT", bound=Attempts)


class _Pool(NamedTuple):
    http: httpx.Client
    turns: threading.Semaphore


class Client(Remote, BlockingScorer):
    """Scores over HTTP. Safe to share between threads, to pickle, and to use after a fork."""

    _pools: dict[int, _Pool]

    def score(self, submission: SubmissionLike) -> Result:
        return self._only(self._complete(SingleCall([submission], self.deadline)).results())

    def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""
        return self._complete(BatchCall(submissions, self.deadline)).results()

    def submit_job(self, submissions: Iterable[SubmissionLike], *, idempotency_key: str | None = None) -> Job:
        """Returns at once. The same key with the same submissions gives the same job, while it is kept."""
        return self._complete(job_calls.Submit(submissions, idempotency_key, self.deadline)).answer()

    def job(self, job: Job | str, wait: float = 0.0) -> Job:
        """How it stands once it has ended, or after `wait` seconds."""
        return self._complete(job_calls.Wait(job, wait, self.deadline)).answer()

    def job_results(self, job: Job | str) -> list[Result]:
        """Waits for its end. Results in input order; what a cancelled job left is `unavailable`."""
        reader = job_calls.Reader(job, 0, self.deadline, eager=False)
        return reader.in_order(dict(self._read(reader)))

    def stream_job(self, job: Job | str, after: int = 0) -> Iterator[tuple[int, Result]]:
        """Each result with its item's index as it finishes, less the first `after`, until the job ends."""
        return self._read(job_calls.Reader(job, after, self.deadline, eager=True))

    def cancel_job(self, job: Job | str, *, forget: bool = False) -> Job:
        """Its results so far are kept, unless `forget` gives their room back."""
        return self._complete(job_calls.cancel(job, forget, self.deadline)).answer()

    def info(self) -> dict[str, Any]:
        """The service's versions, limits, live slots and verified sandbox layers."""
        try:
            return dict(read_json(self._pool().http.get("/info")))
        except NO_RESPONSE as error:
            raise Unavailable(self._unreached(error)) from error

    def ready(self, wait: float = 0.0) -> bool:
        """Whether the service can score now, or comes to within `wait` seconds."""
        return not self.why_not_ready(wait)

    def why_not_ready(self, wait: float = 0.0) -> str | None:
        """Like `ready`, but the reason, or None if it is ready."""
        expires = time.monotonic() + wait
        try:
            while (why := self._probe()) and time.monotonic() < expires:
                time.sleep(PROBE_INTERVAL)
        except TlsError as error:
            return str(error)
        return why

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

    def _probe(self) -> str | None:
        try:
            return self._unready(self._pool().http.get("/readyz"))
        except NO_RESPONSE as error:
            return self._unreached(error)

    def _read(self, reader: job_calls.Reader) -> Iterator[tuple[int, Result]]:
        while call := reader.next_call():
            yield from reader.take(self._complete(call).answer())

    def _complete(self, call: _CallT) -> _CallT:
        http, turns = self._pool()
        while call.unfinished and turns.acquire(timeout=min(call.remaining, threading.TIMEOUT_MAX)):
            try:
                response = http.request(
                    call.method, call.path, content=call.body(), headers=call.headers, timeout=call.timeout
                )
                pause = call.receive(response)
            except NO_RESPONSE as error:
                tls.raise_if_lasting(error, self.url)
                pause = call.fail(error)
            finally:
                turns.release()
            time.sleep(pause)
        return call

    def _pool(self) -> _Pool:
        # No lock, which a fork could inherit held. The loser of a race has opened no connection yet.
        return self._pools.get(os.getpid()) or self._pools.setdefault(
            os.getpid(),
            _Pool(httpx.Client(**self._httpx_options()), threading.Semaphore(self.max_connections)),
        )
