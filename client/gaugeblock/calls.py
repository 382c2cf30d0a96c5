"""What to send, and when to try again. No I/O happens here, so both clients share all of it."""

import random
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from typing import Any

import httpx

from gaugeblock import responses, wire
from gaugeblock.errors import FieldError, GaugeblockError, InvalidSubmission
from gaugeblock.limits import MIB
from gaugeblock.responses import problem_text, read_json
from gaugeblock.results import Result
from gaugeblock.submissions import SubmissionLike

# The two functions were released from here.
__all__ = ["Attempts", "BatchCall", "Call", "SingleCall", "problem_text", "read_json"]

_BATCH_ITEMS, _BATCH_BYTES = 4096, 8 * MIB
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_CONNECT_TIMEOUT = 10.0
# A silent connection is dropped, and the retry joins the same job.
_READ_TIMEOUT = 120.0
# The service is asked to answer within this share of that, whatever its own max_wait.
_WAIT_SHARE = 5 / 6


class Attempts(ABC):
    """Requests that go on until they have what they are for, or the deadline passes."""

    method = "POST"
    path: str

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._trouble = "no reply came"
        self._note_progress()

    @property
    def remaining(self) -> float:
        return max(0.0, self._expires - time.monotonic())

    @property
    @abstractmethod
    def unfinished(self) -> bool: ...

    @property
    def timeout(self) -> httpx.Timeout:
        remaining = max(self.remaining, 0.001)
        return httpx.Timeout(min(remaining, _READ_TIMEOUT), connect=min(remaining, _CONNECT_TIMEOUT))

    @property
    def headers(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def body(self) -> bytes:
        """The next request."""

    @abstractmethod
    def receive(self, response: httpx.Response) -> float:
        """Take in the response to `body()`, and return the seconds to pause before the next request."""

    def fail(self, error: OSError | httpx.RequestError) -> float:
        """Like `receive`, for a request that got no response."""
        return self._back_off(responses.failure_text(error))

    def _pause_after(self, response: httpx.Response) -> float | None:
        """None unless the same request may fare better later."""
        if response.status_code in (408, 429) or response.status_code >= 500 or responses.cut_short(response):
            return self._back_off(problem_text(response), responses.retry_after(response))
        return None

    def _note_progress(self) -> None:
        self._expires = time.monotonic() + self._deadline
        self._pause = _FIRST_PAUSE

    def _back_off(self, trouble: str, at_least: float = 0.0) -> float:
        self._trouble = trouble
        # Not the global generator: trainers seed it, and their processes would all retry in step.
        pause = at_least + random.SystemRandom().uniform(self._pause / 2, self._pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        return min(pause, self.remaining)


class Call(Attempts):
    """Goes on until every submission has a result."""

    def __init__(self, submissions: Iterable[SubmissionLike], deadline: float) -> None:
        self._submissions = list(submissions)
        self._results: dict[int, Result] = {}
        self._waiting: deque[tuple[int, wire.Item]] = deque()
        packer = wire.Packer()
        for index, submission in enumerate(self._submissions):
            try:
                self._waiting.append((index, packer.pack(submission)))
            except InvalidSubmission as error:
                self._results[index] = Result.refused(submission, error)
        super().__init__(deadline)

    @property
    def unfinished(self) -> bool:
        return bool(self._waiting) and self.remaining > 0

    @property
    def headers(self) -> dict[str, str]:
        return {"prefer": f"wait={max(1, int(self._patience() * _WAIT_SHARE))}"}

    def receive(self, response: httpx.Response) -> float:
        if (pause := self._pause_after(response)) is not None:
            return pause
        errors = responses.refusal(response) if response.is_error else None
        if errors or response.status_code == 413:
            self._refused(problem_text(response), errors)
            return 0.0
        document = read_json(response)
        try:
            return self._answered(document)
        except (ValueError, TypeError, KeyError):
            raise GaugeblockError(f"{response.url.host} did not answer with Gaugeblock results") from None

    def results(self) -> list[Result]:
        detail = f"not scored within {self._deadline:g} s: {self._trouble}"
        return [
            self._results.get(index) or Result.unscored(submission, "unavailable", detail)
            for index, submission in enumerate(self._submissions)
        ]

    @abstractmethod
    def _answered(self, document: Any) -> float: ...

    def _patience(self) -> float:
        return _READ_TIMEOUT

    def _refused(self, detail: str, errors: list[FieldError] | None) -> None:
        """Without `errors`, a proxy found the body too large, which is no fault of the submission's."""
        index, _ = self._waiting.popleft()
        submission = self._submissions[index]
        if errors:
            self._results[index] = Result.unscored(submission, "invalid", detail, errors)
        else:
            why = f"{detail}. A proxy refuses a body of this size, so raise its limit"
            self._results[index] = Result.unscored(submission, "unavailable", why)


class SingleCall(Call):
    path = "/score"

    def body(self) -> bytes:
        return self._waiting[0][1].alone()

    def _answered(self, document: Any) -> float:
        self._results[0] = Result.model_validate(document)
        self._waiting.clear()
        return 0.0


class BatchCall(Call):
    path = "/score/batch"
    _most_items = _BATCH_ITEMS
    _sent = 0

    def body(self) -> bytes:
        items: list[wire.Item] = []
        size, shared = 0, set[str]()
        for _, item in self._waiting:
            new = {digest: one for digest, one in item.references.items() if digest not in shared}
            shared.update(new)
            # The first item's are not counted, or a large one would be sent again for each of its answers.
            size += len(item.fields) + (sum(len(one.text) for one in new.values()) if items else 0)
            if items and (len(items) == self._most_items or size > _BATCH_BYTES):
                break
            items.append(item)
        self._sent = len(items)
        return wire.batch(items)

    def _patience(self) -> float:
        """The results so far must come back before the deadline, or their progress would not put it off."""
        return min(self.remaining, _READ_TIMEOUT)

    def _refused(self, detail: str, errors: list[FieldError] | None) -> None:
        # The service's limits may be below ours. Halving also finds an item that spoils the whole body.
        if self._sent > 1:
            self._most_items = self._sent // 2
        else:
            super()._refused(detail, errors)
            self._most_items = _BATCH_ITEMS

    def _answered(self, document: Any) -> float:
        results = [Result.model_validate(result) for result in document["results"]]
        sent = [self._waiting.popleft() for _ in range(self._sent)]
        again = []
        for (index, item), result in zip(sent, results, strict=True):
            if result.status == "unavailable":
                again.append((index, item))
                self._trouble = result.detail
            else:
                self._results[index] = result
        self._waiting.extend(again)
        if len(again) < len(sent):
            self._note_progress()
        return self._back_off(self._trouble) if again else 0.0
