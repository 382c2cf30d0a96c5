"""Jobs in this process's memory, for the embedded queue."""

import asyncio
import dataclasses
from collections import Counter
from collections.abc import Sequence

from gaugeblock import Job
from gaugeblock.jobs import JobState
from gaugeblock_service.jobs.store import (
    JOB_OVERHEAD,
    PAGE_BYTES,
    PAGE_RESULTS,
    RESULT_OVERHEAD,
    Found,
    LeasedJob,
    Standing,
    Store,
)
from gaugeblock_service.settings import Settings


@dataclasses.dataclass
class _Kept:
    id: str
    caller: str
    digest: str
    total: int
    lease: str
    state: JobState = "running"
    results: list[bytes] = dataclasses.field(default_factory=list)
    size: int = JOB_OVERHEAD
    charged: int = 0
    expiry: asyncio.TimerHandle | None = None

    @property
    def job(self) -> Job:
        return Job(id=self.id, state=self.state, total=self.total, done=len(self.results))


class MemoryStore(Store):
    shared = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._jobs: dict[str, _Kept] = {}
        self._used = Counter[str]()

    async def create(self, job: LeasedJob) -> Found | None:
        if kept := self._jobs.get(job.id):
            return Found(kept.job, kept.digest)
        if self._used[job.caller] + job.reserved > self._most_bytes:
            raise self._full(self._used[job.caller], job)
        kept = self._jobs[job.id] = _Kept(job.id, job.caller, job.digest, job.total, job.lease)
        self._charge(kept, job.reserved)
        if not job.total:
            self._end(kept, "done")
        return None

    async def find(self, caller: str, id: str) -> Job | None:
        return kept.job if (kept := self._owned(caller, id)) else None

    async def page(self, caller: str, id: str, after: int) -> list[bytes] | None:
        if not (kept := self._owned(caller, id)):
            return None
        page, size = list[bytes](), 0
        for result in kept.results[after : after + PAGE_RESULTS]:
            page.append(result)
            if (size := size + len(result)) >= PAGE_BYTES:
                break
        return page

    async def cancel(self, caller: str, id: str, *, forget: bool) -> Job | None:
        if not (kept := self._owned(caller, id)):
            return None
        if kept.state == "running":
            self._end(kept, "cancelled")
        if forget:
            self._forget(kept)
        return kept.job

    async def append(self, job: LeasedJob, first: int, results: Sequence[bytes]) -> Standing:
        kept = self._jobs.get(job.id)
        if not kept or kept.lease != job.lease or kept.state == "cancelled":
            return "revoked"
        if results and first == len(kept.results):
            kept.results += results
            kept.size += sum(len(result) + RESULT_OVERHEAD for result in results)
            self._charge(kept, max(job.reserved, kept.size + len(job.body)))
            if len(kept.results) == kept.total:
                self._end(kept, "done")
        return len(kept.results)

    def _owned(self, caller: str, id: str) -> _Kept | None:
        return kept if (kept := self._jobs.get(id)) and kept.caller == caller else None

    def _charge(self, kept: _Kept, size: int) -> None:
        self._used[kept.caller] += size - kept.charged
        kept.charged = size

    def _end(self, kept: _Kept, state: JobState) -> None:
        kept.state = state
        self._charge(kept, kept.size)
        kept.expiry = asyncio.get_running_loop().call_later(self._seconds, self._forget, kept)

    def _forget(self, kept: _Kept) -> None:
        if kept.expiry:
            kept.expiry.cancel()
        self._charge(self._jobs.pop(kept.id), 0)
