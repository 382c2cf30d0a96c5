"""What to send for a job. No I/O happens here, so both clients share all of it."""

import time
import urllib.parse
import uuid
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

import httpx

from gaugeblock import responses, wire
from gaugeblock.calls import Attempts
from gaugeblock.errors import GaugeblockError, InvalidSubmission, NoRoom, Unavailable, UnknownJob
from gaugeblock.jobs import Job
from gaugeblock.results import Result
from gaugeblock.submissions import SubmissionLike
from gaugeblock.text import printable

AnswerT = TypeVar("AnswerT")
# Below the idle timeout of common proxies.
_LONGEST_WAIT = 25.0
_POLL_SECONDS = 0.5
_STORAGE_LIMITS = ("job_storage_mb", "maxmemory")


class JobCall(Attempts, Generic[AnswerT]):
    """One request, tried until the service answers it or the deadline passes."""

    def __init__(
        self, method: str, path: str, read: Callable[[Any], AnswerT], deadline: float, body: bytes = b""
    ) -> None:
        super().__init__(deadline)
        self.method, self.path, self._read, self._body = method, path, read, body
        self._answers: list[AnswerT] = []

    @property
    def unfinished(self) -> bool:
        return not self._answers and self.remaining > 0

    def body(self) -> bytes:
        return self._body

    def receive(self, response: httpx.Response) -> float:
        problem = responses.problem(response) if response.is_error else {}
        if problem.get("limit") in _STORAGE_LIMITS:
            raise NoRoom(responses.problem_text(response))
        if (pause := self._pause_after(response)) is not None:
            return pause
        if str(problem.get("detail")).startswith("no such job"):
            raise UnknownJob(responses.problem_text(response))
        if problem and responses.refusal(response):
            raise InvalidSubmission(responses.problem_text(response))
        try:
            self._answers.append(self._read(responses.read_json(response)))
        except (ValueError, TypeError, KeyError):
            raise GaugeblockError(f"{response.url.host} did not answer as Gaugeblock does") from None
        return 0.0

    def answer(self) -> AnswerT:
        if not self._answers:
            raise Unavailable(f"no answer about the job within {self._deadline:g} s: {self._trouble}")
        return self._answers[0]


class Submit(JobCall[Job]):
    def __init__(self, submissions: Iterable[SubmissionLike], key: str | None, deadline: float) -> None:
        packer, items = wire.Packer(), list[wire.Item]()
        for index, submission in enumerate(submissions):
            try:
                items.append(packer.pack(submission))
            except InvalidSubmission as error:
                raise InvalidSubmission(f"item {index}: {error}") from None
        super().__init__("POST", "/jobs", Job.model_validate, deadline, wire.batch(items))
        # Always a key, or a retry after a lost response would start a second job.
        self._key = uuid.uuid4().hex if key is None else key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InvalidSubmission("idempotency_key should be printable ASCII")

    @property
    def headers(self) -> dict[str, str]:
        return {"idempotency-key": self._key}


class Wait(JobCall[Job]):
    """Asks again and again until the job ends or the time is up."""

    def __init__(self, job: Job | str, seconds: float, deadline: float) -> None:
        self._job_path, self._until = _path(job), time.monotonic() + seconds
        super().__init__("GET", self._job_path, Job.model_validate, deadline)
        self._aim()

    def receive(self, response: httpx.Response) -> float:
        pause = super().receive(response)
        if self._answers and self._answers[0].state == "running" and time.monotonic() < self._until:
            self._answers.clear()
            self._note_progress()
        self._aim()
        return pause

    def fail(self, error: OSError | httpx.RequestError) -> float:
        self._aim()
        return super().fail(error)

    def _aim(self) -> None:
        wait = min(self._until - time.monotonic(), _LONGEST_WAIT, self.remaining / 2)
        self.path = f"{self._job_path}?wait={max(0.0, wait):.3f}"


def cancel(job: Job | str, forget: bool, deadline: float) -> JobCall[Job]:
    return JobCall("DELETE", _path(job) + "?forget=true" * forget, Job.model_validate, deadline)


class Reader:
    """Goes through a job's results in finishing order: a look at the job, then the pages that it has."""

    def __init__(self, job: Job | str, after: int, deadline: float, *, eager: bool) -> None:
        self._job, self._after, self._deadline = job, after, deadline
        self._wait = _POLL_SECONDS if eager else _LONGEST_WAIT
        self._seen: Job | None = None
        self._expires, self._stalled = time.monotonic() + deadline, False

    def next_call(self) -> JobCall[Any] | None:
        """None once all is read. Raises Unavailable."""
        if not self._seen:
            return Wait(self._job, 0, self._deadline)
        if self._after < self._seen.done:
            return JobCall("GET", f"{_path(self._job)}/results?after={self._after}", _page, self._deadline)
        if self._seen.state != "running":
            return None
        if self._stalled:
            raise Unavailable(
                f"job {printable(self._seen.id)} got no new result within {self._deadline:g} s. "
                f"It has {self._seen.done} of {self._seen.total}, and goes on"
            )
        return Wait(self._job, min(self._wait, self._expires - time.monotonic()), self._deadline)

    def take(self, answer: Job | list[tuple[int, Result]]) -> list[tuple[int, Result]]:
        """The new results in the answer to `next_call()`."""
        if isinstance(answer, Job):
            if self._seen and answer.done > self._seen.done:
                self._expires = time.monotonic() + self._deadline
            self._seen, self._stalled = answer, time.monotonic() >= self._expires
            return []
        if not answer:  # Redis went back to an older copy, which its front door is mending
            self._seen = self._seen and self._seen.model_copy(update={"state": "running", "done": 0})
        self._after += len(answer)
        return answer

    def in_order(self, results: dict[int, Result]) -> list[Result]:
        assert self._seen
        return [
            results.get(index) or Result(status="unavailable", reward=None, detail="the job was cancelled")
            for index in range(self._seen.total)
        ]


def _page(document: Any) -> list[tuple[int, Result]]:
    return [(int(one["index"]), Result.model_validate(one)) for one in document["results"]]


def _path(job: Job | str) -> str:
    return f"/jobs/{urllib.parse.quote(job.id if isinstance(job, Job) else job.strip(), safe='')}"
