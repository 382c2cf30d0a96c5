"""Letting CAD work give way to the front door, Redis and round trips, which need a core only for a moment."""

import contextlib
import os
import random
import time
from pathlib import Path

_ATTEMPTS = 100


def give_way(nice: int) -> None:
    """Lower the priority of the builder's whole session."""
    if nice <= os.nice(0):
        return
    os.setpriority(os.PRIO_PGRP, 0, nice)
    # Outside a container, Linux may share the cores out by session first, and then heeds only this value.
    with contextlib.suppress(OSError):
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(BlockingIOError):  # the whole machine is allowed ten changes a second
                Path("/proc/self/autogroup").write_text(str(nice))
                return
            time.sleep(random.uniform(0.05, 0.15))
