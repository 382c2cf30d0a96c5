"""Turning what callers sent into keyed jobs. Pure and slow enough to be run off the event loop."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gaugeblock import InvalidSubmission, Reference, Result, __version__
from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.fields import BaseSubmission, parse_reference
from gaugeblock.kinds import registry
from gaugeblock.limits import KIB, MAX_DRAWING_BYTES
from gaugeblock.submissions import parse_submission
from gaugeblock.text import printable
from gaugeblock_service.queues.base import Health, QueuedJob
from gaugeblock_workers.jobs import Lane, dump_job
from gaugeblock_workers.kinds import JUDGES, job_for
from gaugeblock_workers.sandbox.jail import Limits
from gaugeblock_workers.slot import fingerprint

_RESULT_BYTES, _JSON_VALUE_BYTES = 4 * KIB, 100


@dataclass(frozen=True, slots=True)
class Item:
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
class PendingItem:
    item: Item
    lane: Lane
    job: QueuedJob
    drawing: bool = False


def held_bytes(entry: PendingItem | Result) -> int:
    """Roughly the memory that it holds until its request is answered, whether or not its job is shared."""
    labelled = entry.item if isinstance(entry, PendingItem) else entry
    text = json.dumps([labelled.id, labelled.metadata]) if labelled.id or labelled.metadata else ""
    drawing = MAX_DRAWING_BYTES if isinstance(entry, PendingItem) and entry.drawing else 0
    return _RESULT_BYTES + drawing + len(text) + _JSON_VALUE_BYTES * sum(map(text.count, ",[{"))


def submission_bytes(submission: BaseSubmission) -> int:
    """Roughly the memory of its texts. References are counted with their jobs."""
    return sum(len(str(value)) for _, value in submission if value and isinstance(value, str | list))


class Intake:
    def __init__(
        self, limits: Limits, health: Health, references: Mapping[str, object] | None = None
    ) -> None:
        self._named = references or {}
        self._looked_up: dict[str, Reference | tuple[FieldError, ...]] = {}
        self.submissions: dict[int, BaseSubmission] = {}
        """Those that were valid, by index, with their references in place of any names."""
        self._limits = limits
        self._health = health
        self._kernel = {name: version for slot in health.slots for name, version in slot.versions.items()}
        kernels = {tuple(slot.versions.items()) for slot in health.slots if slot.versions}
        self._salts: dict[Lane, str] = {"program": f"{__version__}{sorted(kernels)}", "text": __version__}

    def read(self, index: int, raw: object) -> PendingItem | Result:
        """A job for the queue, or the result itself where no work is needed or possible."""
        try:
            submission, references = self._with_references(parse_submission(raw))
        except InvalidSubmission as error:
            return Result.refused(raw, error)
        self.submissions[index] = submission
        binary = getattr(submission, "reward", None) == "binary"
        item = Item(index, submission.kind, submission.id, submission.metadata, binary)
        if trouble := self._health.trouble(JUDGES[submission.kind].job.lane):
            return item.unavailable(trouble)
        if isinstance(job := job_for(submission, self._limits), Result):
            job.fingerprint = fingerprint(self._kernel, self._limits)
            return item.scored(job)
        payload = dump_job(job)
        key = hashlib.sha256((self._salts[job.lane] + payload).encode()).hexdigest()
        return PendingItem(
            item, job.lane, QueuedJob(key, payload, references), getattr(job, "drawing", False)
        )

    def _with_references(self, submission: BaseSubmission) -> tuple[BaseSubmission, tuple[Reference, ...]]:
        """With each name replaced by its reference, and the list of them all."""
        kind, found = registry.named(submission.kind), list[Reference]()
        if not kind.attachment:
            return submission, ()

        def look_up(given: object) -> Reference:
            found.append(given if isinstance(given, Reference) else self._look_up(str(given)))
            return found[-1]

        return parse_submission(kind.map_references(submission.given(), look_up)), tuple(found)

    def _look_up(self, name: str) -> Reference:
        """Each is checked and kept once, however many items name it."""
        if name not in self._looked_up:
            self._looked_up[name] = self._reference_or_why_not(name)
        if not isinstance(found := self._looked_up[name], Reference):
            raise InvalidFields(*found)
        return found

    def _reference_or_why_not(self, name: str) -> Reference | tuple[FieldError, ...]:
        try:
            if isinstance(reference := parse_reference(self._named.get(name, name)), Reference):
                return reference
        except InvalidFields as invalid:
            return invalid.errors
        wanted = "an object with one of step, code and stl, or name one in a batch's references"
        return (FieldError("reference", f"{printable(name, 40)!r} should be {wanted}"),)
