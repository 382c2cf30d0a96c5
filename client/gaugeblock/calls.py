"""What to send, and when to try again. No I/O happens here, so both clients share all of it."""

import json
import random
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from typing import Any

import httpx

from gaugeblock import wire
from gaugeblock.errors import FieldError, GaugeblockError, InvalidSubmission, Unauthorized
from gaugeblock.limits import MIB
from gaugeblock.results import Result
from gaugeblock.submissions import SubmissionLike
from gaugeblock.text import printable

_BATCH_ITEMS, _BATCH_BYTES = 4096, 8 * MIB
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_CONNECT_TIMEOUT = 10.0
# A silent connection is dropped, and the retry joins the same job.
_READ_TIMEOUT = 120.0
# The service is asked to answer within this share of that, whatever its own max_wait.
_WAIT_SHARE = 5 / 6


class Call(ABC):
    """Requests that go on until every submission has a result or the deadline passes."""

    path: str

    def __init__(self, submissions: Iterable[SubmissionLike], deadline: float) -> None:
        self._submissions = list(submissions)
        self._deadline = deadline
        self._trouble = "no reply came"
        self._results: dict[int, Result] = {}
        self._waiting: deque[tuple[int, wire.Item]] = deque()
        packer = wire.Packer()
        for index, submission in enumerate(self._submissions):
            try:
                self._waiting.append((index, packer.pack(submission)))
            except InvalidSubmission as error:
                self._results[index] = Result.refused(submission, error)
        self._note_progress()

    @property
    def remaining(self) -> float:
        return max(0.0, self._expires - time.monotonic())

    @property
    def unfinished(self) -> bool:
        return bool(self._waiting) and self.remaining > 0

    @property
    def timeout(self) -> httpx.Timeout:
        remaining = max(self.remaining, 0.001)
        return httpx.Timeout(min(remaining, _READ_TIMEOUT), connect=min(remaining, _CONNECT_TIMEOUT))

    @property
    def headers(self) -> dict[str, str]:
        return {"prefer": f"wait={max(1, int(self._patience() * _WAIT_SHARE))}"}

    @abstractmethod
    def body(self) -> bytes:
        """The next request."""

    def receive(self, response: httpx.Response) -> float:
        """Take in the response to `body()`, and return the seconds to pause before the next request."""
        status = response.status_code
        if status in (408, 429) or status >= 500:
            return self._back_off(problem_text(response), _retry_after(response))
        if status in (400, 413, 422):
            self._refused(problem_text(response), _problem_errors(response))
            return 0.0
        document = read_json(response)
        try:
            return self._answered(document)
        except (ValueError, TypeError, KeyError):
            raise GaugeblockError(f"{response.url.host} did not answer with Gaugeblock results") from None

    def fail(self, error: httpx.RequestError) -> float:
        """Like `receive`, for a request that got no response."""
        return self._back_off(f"{type(error).__name__}: {error}".removesuffix(": "))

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

    def _refused(self, detail: str, errors: list[FieldError]) -> None:
        index, _ = self._waiting.popleft()
        self._results[index] = Result.unscored(self._submissions[index], "invalid", detail, errors)

    def _note_progress(self) -> None:
        self._expires = time.monotonic() + self._deadline
        self._pause = _FIRST_PAUSE

    def _back_off(self, trouble: str, at_least: float = 0.0) -> float:
        self._trouble = trouble
        # Not the global generator: trainers seed it, and their processes would all retry in step.
        pause = at_least + random.SystemRandom().uniform(self._pause / 2, self._pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        return min(pause, self.remaining)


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

    def _refused(self, detail: str, errors: list[FieldError]) -> None:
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


def read_json(response: httpx.Response) -> Any:
    """The body of a 200. Anything else raises."""
    if response.status_code in (401, 403):
        raise Unauthorized(f"{problem_text(response)}. Pass token= or set GAUGEBLOCK_TOKEN.")
    if response.status_code != 200:
        raise GaugeblockError(f"{response.url.path} answered {problem_text(response)}")
    try:
        return json.loads(response.content)
    except ValueError:
        raise GaugeblockError(f"{response.url.host} did not answer with JSON") from None


def problem_text(response: httpx.Response) -> str:
    try:
        detail = str(json.loads(response.content)["detail"])
    except (ValueError, TypeError, KeyError):
        detail = response.reason_phrase
    return f"HTTP {response.status_code}: {printable(detail, 2000)}"


def _problem_errors(response: httpx.Response) -> list[FieldError]:
    try:
        errors = json.loads(response.content)["errors"]
        return [FieldError(printable(error["field"]), printable(error["message"])) for error in errors]
    except (ValueError, TypeError, KeyError):
        return [FieldError("", problem_text(response))]


def _retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else 0.0
