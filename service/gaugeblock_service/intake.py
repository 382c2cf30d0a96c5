"""Turning what callers sent into keyed jobs. Pure and slow enough to be run off the event loop."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gaugeblock import InvalidSubmission, Reference, Result, ShapeSubmission, __version__
from gaugeblock.submissions import parse_reference, parse_submission
from gaugeblock.text import printable
from gaugeblock_service.queues.base import Health, Ticket
from gaugeblock_workers.jobs import Lane, dump_job
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.slot import fingerprint


@dataclass(frozen=True, slots=True)
class Asker:
    """What makes a shared verdict one caller's result. It holds no model text, since it may wait long."""

    index: int
    kind: str
    id: str | None
    metadata: dict[str, Any] | None
    binary: bool

    def scored(self, verdict: Result, *, cached: bool = False) -> Result:
        binary = self.binary and verdict.status == "scored"
        reward = float(verdict.outcome == "pass") if binary else verdict.reward
        own = {"id": self.id, "metadata": self.metadata, "reward": reward, "cached": cached}
        return verdict.model_copy(update=own)

    def unavailable(self, why: str) -> Result:
        return Result(
            id=self.id, kind=self.kind, metadata=self.metadata, status="unavailable", reward=None, detail=why
        )


@dataclass(frozen=True, slots=True)
class Order:
    asker: Asker
    lane: Lane
    ticket: Ticket


class Intake:
    def __init__(
        self, limits: Limits, health: Health, references: Mapping[str, object] | None = None
    ) -> None:
        self._named = references or {}
        self._looked_up: dict[str, Reference | str] = {}
        self._limits = limits
        self._health = health
        self._kernel = {name: version for slot in health.slots for name, version in slot.versions.items()}
        kernels = {tuple(slot.versions.items()) for slot in health.slots if slot.versions}
        self._salts: dict[Lane, str] = {"cad": f"{__version__}{sorted(kernels)}", "roundtrip": __version__}

    def read(self, index: int, raw: object) -> Order | Result:
        """An order for the queue, or the result itself where no work is needed or possible."""
        try:
            submission = parse_submission(raw)
            if isinstance(submission, ShapeSubmission) and isinstance(submission.reference, str):
                submission = submission.model_copy(update={"reference": self._look_up(submission.reference)})
        except InvalidSubmission as error:
            return Result.unscored(raw, "invalid", str(error))
        binary = getattr(submission, "reward", None) == "binary"
        asker = Asker(index, submission.kind, submission.id, submission.metadata, binary)
        job = job_for(submission, self._limits)
        if trouble := self._health.trouble("cad" if isinstance(job, Result) else job.lane):
            return asker.unavailable(trouble)
        if isinstance(job, Result):
            job.fingerprint = fingerprint(self._kernel, self._limits)
            return asker.scored(job)
        payload = dump_job(job)
        key = hashlib.sha256((self._salts[job.lane] + payload).encode()).hexdigest()
        return Order(asker, job.lane, Ticket(key, payload, getattr(submission, "reference", None)))

    def _look_up(self, name: str) -> Reference:
        """Each is checked and kept once, however many items name it."""
        if name not in self._looked_up:
            self._looked_up[name] = self._reference_or_why_not(name)
        if isinstance(found := self._looked_up[name], str):
            raise InvalidSubmission(found)
        return found

    def _reference_or_why_not(self, name: str) -> Reference | str:
        try:
            if isinstance(reference := parse_reference(self._named.get(name, name)), Reference):
                return reference
        except InvalidSubmission as error:
            return str(error)
        wanted = "an object with one of step, code and stl, or name one in a batch's references"
        return f"reference: {printable(name, 40)!r} should be {wanted}"
