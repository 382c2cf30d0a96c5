"""Scoring any number of answers in order, with a bounded number sent ahead."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future

from gaugeblock import Result, Unavailable
from gaugeblock.limits import MIB
from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.answers import Answer

# Small batches reach the disk early. Many of them keep the slots busy behind one slow program.
_BATCH_ROWS, _BATCH_BYTES, _BATCHES_IN_FLIGHT, _BYTES_IN_FLIGHT = 16, MIB, 16, 32 * MIB
_READY_SECONDS = 5.0


def require_ready(service: BlockingScorer) -> None:
    """Starts local slots, and tells a mistyped URL at once instead of after the whole deadline."""
    if why := service.why_not_ready(wait=_READY_SECONDS):
        raise Unavailable(why)


def score_in_order(answers: Iterable[Answer], service: BlockingScorer) -> Iterator[tuple[Answer, Result]]:
    """Raises Unavailable at the first answer that the service could not score."""
    sent: deque[_Request] = deque()
    started = False
    for batch in _batches(answers):
        if not started and any(answer.unscored is None for answer in batch):
            require_ready(service)
            started = True
        sent.append(_Request(batch, service))
        while len(sent) >= _BATCHES_IN_FLIGHT or sum(request.size for request in sent) > _BYTES_IN_FLIGHT:
            yield from sent.popleft().results()
    while sent:
        yield from sent.popleft().results()


class _Request:
    def __init__(self, batch: list[Answer], service: BlockingScorer) -> None:
        self.size = sum(answer.size for answer in batch)
        self._batch = batch
        self._results = Future[list[Result]]()
        # Not an executor, whose threads would hold up Ctrl-C until their requests end.
        threading.Thread(target=self._score, args=(service,), daemon=True).start()

    def results(self) -> Iterator[tuple[Answer, Result]]:
        results = iter(self._results.result())
        for answer in self._batch:
            result = answer.unscored or next(results)
            if result.status == "unavailable" and not answer.unscored:
                raise Unavailable(f"{answer.place}: {result.detail}")
            yield answer, result

    def _score(self, service: BlockingScorer) -> None:
        submissions = [answer.submission for answer in self._batch if not answer.unscored]
        try:
            self._results.set_result(service.score_many(submissions) if submissions else [])
        except Exception as error:
            self._results.set_exception(error)


def _batches(answers: Iterable[Answer]) -> Iterator[list[Answer]]:
    batch: list[Answer] = []
    for answer in answers:
        batch.append(answer)
        if len(batch) == _BATCH_ROWS or sum(member.size for member in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
