"""Scoring with no server."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import itertools
import json
import os
import threading
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from gaugeblock import InvalidSubmission, Result, Unavailable, wire
from gaugeblock.scorer import BlockingScorer
from gaugeblock.submissions import SubmissionLike
from gaugeblock_service.dispatcher import Dispatcher, QueueFull
from gaugeblock_service.info import describe
from gaugeblock_service.queues.embedded import EmbeddedQueue
from gaugeblock_service.settings import Settings


class LocalScorer(BlockingScorer):
    """The client's methods, on jailed slots that this process starts. Safe to share between threads."""

    def __init__(self, slots: int | None = None, *, config: Path | None = None, **settings: Any) -> None:
        """Takes the service's settings. The slots start on first use, which takes a few seconds."""
        self._settings = Settings.load(config, slots=slots, **settings)
        self._lock = threading.Lock()
        self._engine: _Engine | None = None

    def score(self, submission: SubmissionLike) -> Result:
        return self.score_many([submission])[0].raise_for_status()

    def score_many(self, submissions: Iterable[SubmissionLike]) -> list[Result]:
        """Results in input order, each with its own status."""
        engine, unread = self._started(), iter(submissions)
        results = []
        while batch := list(itertools.islice(unread, self._settings.max_batch)):
            results += engine.score(batch)
        return results

    def info(self) -> dict[str, Any]:
        return describe(self._started().dispatcher)

    def ready(self, wait: float = 0.0) -> bool:
        """Starts the slots if need be, so there is never anything to `wait` for."""
        return bool(self.info()["ready"])

    def close(self) -> None:
        with self._lock:
            engine, self._engine = self._engine, None
        if engine:
            engine.close()

    def __enter__(self) -> Self:
        self._started()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock(), _engine=None)

    def _started(self) -> "_Engine":
        with self._lock:
            # Threads do not survive a fork, so a child process starts slots of its own.
            if not self._engine or self._engine.pid != os.getpid():
                self._engine = _Engine(self._settings, self)
            return self._engine


class _Engine:
    """A dispatcher and its embedded queue, with an event loop on a thread."""

    def __init__(self, settings: Settings, owner: LocalScorer) -> None:
        self.pid = os.getpid()
        self.dispatcher = Dispatcher(EmbeddedQueue(settings), settings)
        self.dispatcher.queue.__enter__()
        self._loop = asyncio.new_event_loop()
        self._closed = asyncio.Event()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)
        self._thread.start()
        self._when_dropped = weakref.finalize(owner, self.stop)
        atexit.register(self.close)

    def score(self, batch: list[SubmissionLike]) -> list[Result]:
        # Through JSON, so that exactly what the HTTP client takes is taken here.
        sendable, refused, packer = [], {}, wire.Packer()
        for index, submission in enumerate(batch):
            try:
                sendable.append(packer.pack(submission))
            except InvalidSubmission as error:
                refused[index] = Result.refused(submission, error)
        items = [json.loads(item.fields) for item in sendable]
        references = wire.references_of(sendable)
        try:
            scored = iter(
                asyncio.run_coroutine_threadsafe(self._score(items, references), self._loop).result()
            )
        except concurrent.futures.CancelledError:
            raise Unavailable("the scorer was closed") from None
        return [refused.get(index) or next(scored) for index in range(len(batch))]

    def stop(self) -> None:
        """Waits for nothing, since the collector may call it on any thread, even one of the engine's."""
        if self.pid == os.getpid():
            with contextlib.suppress(RuntimeError):  # it has stopped already
                self._loop.call_soon_threadsafe(self._closed.set)

    def close(self) -> None:
        self._when_dropped.detach()
        self.stop()
        if self.pid == os.getpid():
            self._thread.join()

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
            self.dispatcher.queue.close()
        atexit.unregister(self.close)

    async def _score(self, batch: list[Any], references: Mapping[str, object]) -> list[Result]:
        while True:
            with contextlib.suppress(QueueFull):
                admitted = await self.dispatcher.admit(batch, references=references)
                return await self.dispatcher.collect(admitted, patient=True)
            await asyncio.sleep(0.5)
