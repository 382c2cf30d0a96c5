"""What a jailed process has used, read from outside it."""

import os
import time
from pathlib import Path

# The meter is read every few hundredths of a second, so a longer gap means that everything was frozen.
_LONGEST_IDLE_STEP = 0.25


def can_meter() -> bool:
    return all(Path("/proc/self", name).exists() for name in ("schedstat", "io"))


class Meter:
    """Counts a process's own time: wall time, less its waits for a core. So load never moves a reward."""

    def __init__(self, pid: int) -> None:
        # Opened at once, since an ordinary user may not open them after the process has exited.
        names = ("schedstat", "io", "statm") if can_meter() else ()
        self._files = {name: os.open(f"/proc/{pid}/{name}", os.O_RDONLY) for name in names}
        self._seconds = 0.0
        self._last = self._clocks()

    def restart(self) -> None:
        self._seconds = 0.0
        self._last = self._clocks()

    def seconds(self) -> float:
        before, self._last = self._last, self._clocks()
        wall, running, waiting = (now - then for now, then in zip(self._last, before, strict=True))
        self._seconds += min(wall - waiting, max(running, _LONGEST_IDLE_STEP))
        return self._seconds

    def bytes_written(self) -> int:
        return int(self._read("io")[3]) if self._files else 0

    def resident_bytes(self) -> int:
        return int(self._read("statm")[1]) * os.sysconf("SC_PAGESIZE") if self._files else 0

    def heap_bytes(self) -> int:
        """What is resident, less the pages of files, which every process shares."""
        resident, of_files = map(int, self._read("statm")[1:3]) if self._files else (0, 0)
        return (resident - of_files) * os.sysconf("SC_PAGESIZE")

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])

    def _clocks(self) -> tuple[float, float, float]:
        running, waiting = map(int, self._read("schedstat")[:2]) if self._files else (0, 0)
        return time.monotonic(), running / 1e9, waiting / 1e9

    def _read(self, name: str) -> list[bytes]:
        return os.pread(self._files[name], 512, 0).split()
