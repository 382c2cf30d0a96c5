"""A steady stream of submissions whose rewards are known."""

import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from gaugeblock import Client
from tests.support.samples import RIGHT, TOO_THICK, fresh, roundtrip, slow


def known_answer(rng):
    return rng.choice(
        [
            (fresh(RIGHT), 1),
            (slow(0.3), 1),
            (fresh(TOO_THICK), 0.8889),
            (fresh("1 / 0"), 0),
            (roundtrip(f"{rng.randrange(10**8):08}"), 0.75),
        ]
    )


class Load:
    """Each submission is posted once by hand, which may be honestly refused, and then through the client."""

    def __init__(self, urls, seed=0, callers=4):
        self.scored = 0
        self._done = threading.Event()
        self._pool = ThreadPoolExecutor(callers)
        self._calls = [
            self._pool.submit(self._call, urls[n % len(urls)], random.Random(seed + n))
            for n in range(callers)
        ]

    def _call(self, url, rng):
        with Client(url, deadline=150) as client, httpx.Client(timeout=150, trust_env=False) as http:
            while not self._done.wait(0.2):
                submission, reward = known_answer(rng)
                with contextlib.suppress(httpx.TransportError):
                    response = http.post(f"{url}/score", json=submission)
                    assert response.status_code == 503 or response.json()["reward"] == reward, response.text
                assert client.score(submission).reward == reward
                self.scored += 1

    def advanced_past(self, count):
        for call in self._calls:
            if call.done():
                call.result()
        return self.scored > count

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._done.set()
        with self._pool:
            for call in self._calls:
                call.result()
