"""Keeps worker processes running: one for each program slot, and one for texts."""

import contextlib
import logging
import subprocess
import sys
import time
from types import FrameType

from gaugeblock_workers.rq_worker import SELF_TEST_EXIT_CODE, WorkerSettings
from gaugeblock_workers.signals import on_stop

log = logging.getLogger(__name__)

_CHECK_SECONDS = 0.1
_SHORTEST_LIFE_SECONDS = 2.0


class _Child:
    def __init__(self, settings: WorkerSettings) -> None:
        self.settings = settings
        self.started = time.monotonic()
        # In a session of its own, so that Ctrl-C reaches the supervisor alone.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gaugeblock_workers.rq_worker", settings.lane],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert self.process.stdin
        self._input = self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._input.write(settings.model_dump_json().encode() + b"\n")

    def ask_to_stop(self) -> None:
        self._input.close()


class Supervisor:
    def __init__(self, settings: list[WorkerSettings]) -> None:
        self._settings = settings
        self._children: list[_Child] = []
        self._stopping = False

    def run(self) -> int:
        """Returns the exit code. A first signal lets the work in hand finish, and a second ends it."""
        on_stop(self._on_signal)
        try:
            self._children.extend(map(_Child, self._settings))
            while not self._stopping:
                if not self._replace_the_dead():
                    return 1
                time.sleep(_CHECK_SECONDS)
            log.info("finishing the work in hand")
            return 0
        finally:
            for child in self._children:
                child.ask_to_stop()
            for child in self._children:
                child.process.wait()

    def _replace_the_dead(self) -> bool:
        """False if a worker failed its very first self-test, which no restart would mend."""
        for position, child in enumerate(self._children):
            code = child.process.poll()
            if code == SELF_TEST_EXIT_CODE and not child.settings.replacement:
                return False
            if code is not None and time.monotonic() - child.started > _SHORTEST_LIFE_SECONDS:
                log.warning("replacing a worker", extra={"lane": child.settings.lane, "exit_code": code})
                child.ask_to_stop()
                self._children[position] = _Child(child.settings.model_copy(update={"replacement": True}))
        return True

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._stopping:
            for child in self._children:
                child.process.kill()
        self._stopping = True
