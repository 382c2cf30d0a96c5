"""What is kept of a job, and what is expected of the place that keeps it."""

import dataclasses
import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from gaugeblock import Job, NoRoom
from gaugeblock.limits import KIB, MIB
from gaugeblock_service.settings import Settings

# What a store spends on keeping them, beyond their text.
JOB_OVERHEAD, RESULT_OVERHEAD = KIB, 100
PAGE_RESULTS, PAGE_BYTES = 1000, 4 * MIB

Standing: TypeAlias = int | Literal["revoked", "missing"]
"""How many results the store has of a leased job. It is `missing` if the store has lost it."""


@dataclasses.dataclass(eq=False)
class LeasedJob:
    """A running job, whole. Only the holder of its lease may add results."""

    id: str
    caller: str
    digest: str
    """Of the body, however it was spelled."""
    total: int
    reserved: int
    """The bytes that it counts for until it ends, unless it outgrows them."""
    body: bytes
    results: list[bytes] = dataclasses.field(default_factory=list)
    """As JSON, in finishing order."""
    lease: str = dataclasses.field(default_factory=lambda: secrets.token_hex(16))


class Found(NamedTuple):
    job: Job
    digest: str


class StorageFull(NoRoom):
    """The caller's own jobs take all that they may."""


class RedisFull(NoRoom):
    """Redis could not be sure of keeping it."""


class Store(ABC):
    """Any method may raise Unavailable. A job of another caller's is never found."""

    shared: bool
    """Whether other front doors see its jobs, and so can carry them on."""

    def __init__(self, settings: Settings) -> None:
        self._seconds, self._most_bytes = settings.job_ttl, settings.job_storage_mb * MIB

    @abstractmethod
    async def create(self, job: LeasedJob) -> Found | None:
        """Leaves a job that already has this id as it is, and returns it. Raises NoRoom."""

    @abstractmethod
    async def find(self, caller: str, id: str) -> Job | None: ...

    @abstractmethod
    async def page(self, caller: str, id: str, after: int) -> list[bytes] | None:
        """At most PAGE_RESULTS, and none after the one that passes PAGE_BYTES."""

    @abstractmethod
    async def cancel(self, caller: str, id: str, *, forget: bool) -> Job | None:
        """Revokes its lease. A job that has ended keeps its state."""

    @abstractmethod
    async def append(self, job: LeasedJob, first: int, results: Sequence[bytes]) -> Standing:
        """Adds them only if the store has `first` results, so it is safe to repeat. The last ends the job."""

    async def renew(self, jobs: Sequence[LeasedJob]) -> list[Standing]:
        return [await self.append(job, 0, ()) for job in jobs]

    async def restore(self, job: LeasedJob) -> None:  # noqa: B027
        """Puts back a missing job, without its results, whatever room there is."""

    async def adopt(self) -> LeasedJob | None:
        """Takes over a job whose lease has lapsed."""
        return None

    async def release(self, jobs: Sequence[LeasedJob]) -> None:  # noqa: B027
        """Lets their leases lapse now."""

    def _full(self, used: int, job: LeasedJob) -> StorageFull:
        return StorageFull(
            f"your jobs take {used / MIB:.1f} of {self._most_bytes // MIB} MiB, and this one needs "
            f"{job.reserved / MIB:.1f} (job_storage_mb sets the limit). Wait for some to end or expire, "
            "or free one with DELETE /jobs/ID?forget=true"
        )
