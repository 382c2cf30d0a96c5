"""Scoring a file as jobs, which the service goes on with when the command is stopped."""

import contextlib
import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gaugeblock import Client, InvalidSubmission, Job, NoRoom, Result, Unavailable, UnknownJob, wire
from gaugeblock.limits import MIB
from gaugeblock_evaluation.answers import Answer
from gaugeblock_evaluation.stream import require_ready, score_in_order

_LOT_ROWS, _LOT_BYTES = 1024, 8 * MIB
_TRIES = 3


def score_as_jobs(
    answers: Iterable[Answer], whole: Callable[[], Iterable[Answer]], client: Client
) -> Iterator[tuple[Answer, Result]]:
    """Like `score_in_order`, for some of `whole()`.

    Lots are cut from the whole file and named by their content, so a later run finds the same jobs.
    """
    if not (rows := {answer.row for answer in answers}):
        return
    require_ready(client)
    limits = client.info()["limits"]

    def lots() -> Iterator[_Lot]:
        return (_Lot(lot, rows, client) for lot in _lots(whole(), limits) if any(a.row in rows for a in lot))

    # The file is read twice, so that what is sent ahead need not be held.
    ahead, sent = lots(), deque[Job | None]()
    unsent = next(ahead, None)
    for lot in lots():
        try:
            while unsent:
                sent.append(unsent.submit())
                unsent = next(ahead, None)
        except NoRoom:
            if not sent:  # otherwise, collecting one makes room
                raise
        yield from lot.collect(sent.popleft())


class _Lot:
    def __init__(self, answers: list[Answer], rows: set[int], client: Client) -> None:
        self._answers, self._client = answers, client
        self._sent = [answer for answer in answers if not answer.unscored]
        self._wanted = [answer for answer in answers if answer.row in rows]

    def submit(self) -> Job | None:
        """None if it is left to batches, which can pick rows, be split, and name a bad one."""
        if self._answers[-len(self._wanted)] is not self._wanted[0]:  # a stopped run leaves only a lot's end
            return None
        submissions = [answer.submission for answer in self._sent]
        try:
            body = wire.batch(map(wire.Packer().pack, submissions))
            key = f"rows-{self._answers[0].row}-{hashlib.sha256(body).hexdigest()}"
            job = self._client.submit_job(submissions, idempotency_key=key)
            if job.state == "cancelled":
                self._forget(job)
                job = self._client.submit_job(submissions, idempotency_key=key)
        except InvalidSubmission:
            return None
        return job

    def collect(self, job: Job | None) -> Iterator[tuple[Answer, Result]]:
        wanted = deque(self._wanted)
        for _ in range(_TRIES):
            if not job:
                break
            try:
                yield from self._follow(job, wanted)
            except UnknownJob:  # it expired, or a service without Redis was restarted
                job = self.submit()
            else:
                self._forget(job)
                return
        yield from score_in_order(wanted, self._client)

    def _follow(self, job: Job, wanted: deque[Answer]) -> Iterator[tuple[Answer, Result]]:
        finished, stream = dict[int, Result](), self._client.stream_job(job)
        while wanted:
            answer = wanted[0]
            while not answer.unscored and answer.row not in finished:
                if not (indexed := next(stream, None)):
                    raise Unavailable(f"{answer.place}: its job was cancelled")
                finished[self._sent[indexed[0]].row] = indexed[1]
            result = answer.unscored or finished.pop(answer.row)
            if result.status == "unavailable" and not answer.unscored:
                self._forget(job)  # or the next run would find the same result
                raise Unavailable(f"{answer.place}: {result.detail}")
            yield wanted.popleft(), result

    def _forget(self, job: Job) -> None:
        with contextlib.suppress(UnknownJob):
            self._client.cancel_job(job, forget=True)


def _lots(answers: Iterable[Answer], limits: dict[str, Any]) -> Iterator[list[Answer]]:
    most_rows = min(_LOT_ROWS, limits["max_batch"])
    # Half, since text can grow as it is escaped.
    most_bytes = min(_LOT_BYTES, limits["max_body_mb"] * MIB // 2)
    lot, size = list[Answer](), 0
    for answer in answers:
        lot.append(answer)
        if (size := size + answer.size) >= most_bytes or len(lot) == most_rows:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot
