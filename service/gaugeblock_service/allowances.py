"""What each caller has at this front door, in items and in memory, and whether more may come."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from gaugeblock import Unavailable
from gaugeblock.limits import MIB
from gaugeblock_service.queues.base import QueuedJob
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import Lane

_MOST_HELD_BYTES, _MOST_PARTS = 512 * MIB, 4


class QueueFull(Unavailable):
    pass


@dataclasses.dataclass(slots=True)
class Account:
    """One caller's unfinished jobs in one lane, and the bytes that they hold."""

    sizes: dict[str, int] = dataclasses.field(default_factory=dict)
    size: int = 0

    def add(self, sizes: Mapping[str, int]) -> None:
        self.sizes.update(sizes)
        self.size += sum(sizes.values())

    def remove(self, key: str) -> None:
        self.size -= self.sizes.pop(key)


class Allowances:
    def __init__(self, settings: Settings) -> None:
        self.accounts = defaultdict[tuple[Lane, str], Account](Account)
        self._settings = settings
        self._held = Counter[tuple[Lane, str]]()
        # Each caller has a fixed part of the memory, since one could fill a pool for all.
        self._parts = min(len(set(settings.callers.values())) or 1, _MOST_PARTS)

    def check(self, lane: Lane, caller: str, jobs: int, size: int, queued_everywhere: int) -> None:
        """Only the caller's own work counts. With none, any batch is taken, or a large one never could be."""
        account, held = self.accounts[lane, caller], self._held[lane, caller]
        depth = max(len(account.sizes), queued_everywhere)
        if jobs and depth and depth + jobs > self._settings.max_queued:
            raise QueueFull(
                f"the {lane} queue is full, with {depth} of your items in it (max_queued sets the limit)"
            )
        # A retry that only joins is let in while no other request waits, so that it can collect its own work.
        if held + account.size + size > _MOST_HELD_BYTES // self._parts and (held or (jobs and account.size)):
            raise QueueFull(f"the {lane} queue is full: your work holds {(held + account.size) // MIB} MiB")

    def hold(self, lanes: Iterable[Lane], caller: str, size: int) -> Callable[[], None]:
        """Counts a request's own memory, until what it returns is called."""
        self._held.update(charge := {(lane, caller): size for lane in lanes})
        return lambda: self._held.subtract(charge)


def job_sizes(jobs: Collection[QueuedJob]) -> dict[str, int]:
    """The bytes that each job holds on to. A reference counts for the last of the jobs that share it."""
    sizes = {job.key: len(job.job) for job in jobs}
    last = {id(reference): (job.key, reference) for job in jobs for reference in job.references}
    for key, reference in last.values():
        sizes[key] += len(reference.text)
    return sizes
