"""One lane of the embedded queue: a line of jobs for each caller, and the slot time that each has used."""

import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from gaugeblock_service.queues.base import QueuedJob, Usage
from gaugeblock_workers.shares import Standing, next_turn


@dataclass(eq=False)
class Taken:
    caller: str
    jobs: list[QueuedJob]
    charged_at: float


class MemoryLines:
    """Safe to share between threads. A job may stand in several lines, and runs once."""

    def __init__(
        self, weights: Mapping[str, float], chunk_jobs: int, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._weights, self._chunk_jobs, self._now = weights, chunk_jobs, now
        self._lines = defaultdict[str, OrderedDict[str, QueuedJob]](OrderedDict)
        self._running: set[Taken] = set()
        self._running_keys: set[str] = set()
        self._used, self._seconds = defaultdict[str, float](float), defaultdict[str, float](float)
        self._clock = 0.0
        self._closed = False
        self._changed = threading.Condition()

    def add(self, jobs: list[QueuedJob]) -> None:
        with self._changed:
            self._charge()
            for job in jobs:
                if job.key not in self._running_keys:
                    self._lines[job.caller][job.key] = job
            self._changed.notify(len(jobs))

    def remove(self, caller: str, keys: Iterable[str]) -> None:
        with self._changed:
            for key in keys:
                self._lines[caller].pop(key, None)

    def take(self, last: str | None, timeout: float) -> Taken | None:
        with self._changed:
            if (
                not self._changed.wait_for(lambda: self._closed or self._any_waiting(), timeout)
                or self._closed
            ):
                return None
            self._charge()
            running = Counter(taken.caller for taken in self._running)
            waiting = {
                caller: Standing(self._weights.get(caller, 1.0), self._used[caller], running[caller])
                for caller, line in self._lines.items()
                if line
            }
            caller, self._clock, raised = next_turn(waiting, self._clock, last)
            self._used.update(raised)
            own = self._lines[caller]
            jobs = [own.popitem(last=False)[1] for _ in range(min(len(own), self._chunk_jobs))]
            for job in jobs:
                self._running_keys.add(job.key)
                for line in self._lines.values():
                    line.pop(job.key, None)
            self._running.add(taken := Taken(caller, jobs, self._now()))
            return taken

    def finish(self, taken: Taken) -> None:
        with self._changed:
            self._charge()
            self._running.remove(taken)
            self._running_keys.difference_update(job.key for job in taken.jobs)

    def usage(self) -> dict[str, Usage]:
        with self._changed:
            self._charge()
            running = Counter(taken.caller for taken in self._running)
            return {
                caller: Usage(-(-len(line) // self._chunk_jobs), self._seconds[caller], running[caller])
                for caller, line in self._lines.items()
            }

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _any_waiting(self) -> bool:
        return any(self._lines.values())

    def _charge(self) -> None:
        now = self._now()
        for taken in self._running:
            seconds, taken.charged_at = now - taken.charged_at, now
            self._seconds[taken.caller] += seconds
            self._used[taken.caller] += seconds / self._weights.get(taken.caller, 1.0)
        if not self._any_waiting():  # time that nobody else wanted is no debt
            self._clock = max([self._clock, *self._used.values()])
