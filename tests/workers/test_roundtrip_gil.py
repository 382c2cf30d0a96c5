"""The embedded queue scores texts in the front door's process."""

import sys
import threading
import time

from gaugeblock_workers.roundtrip import scoring


def test_other_threads_run_while_long_texts_are_compared():
    ticks, done = [], threading.Event()

    def tick():
        while not done.is_set():
            ticks.append(time.sleep(0.001))

    scoring._similarity("ab" * 4096, "cd" * 4096)  # an import would let the other thread in
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # so that it runs only if the GIL is given up
    try:
        (thread := threading.Thread(target=tick)).start()
        assert scoring._similarity("ab" * 32_768, "cd" * 32_768) == 0
        seen = len(ticks)
    finally:
        done.set()
        sys.setswitchinterval(interval)
    thread.join()
    assert seen > 0
