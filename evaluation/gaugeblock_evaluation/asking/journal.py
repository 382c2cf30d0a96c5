"""Every reply and verdict of a run, stored as it comes, so that none is paid for twice."""

import json
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gaugeblock_evaluation.jsonl import BadFile

_RUN = ""
"""In place of an episode, for what holds for them all."""


def journal_beside(results: Path) -> Path:
    return results.with_name(f"{results.name}.calls")


class Journal:
    """Safe to share between threads. Raises BadFile."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        try:
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise BadFile(f"cannot use {path}: {error}") from None
        self._run("CREATE TABLE IF NOT EXISTS steps (episode, step, value, PRIMARY KEY (episode, step))")

    @property
    def settings(self) -> dict[str, Any] | None:
        return self._get(_RUN, "settings")  # type: ignore[no-any-return]

    @settings.setter
    def settings(self, settings: dict[str, Any]) -> None:
        self._put(_RUN, "settings", settings)

    def episodes(self) -> set[str]:
        return {episode for (episode,) in self._run("SELECT DISTINCT episode FROM steps")} - {_RUN}

    def has(self, episode: str, step: str) -> bool:
        return self._get(episode, step) is not None

    def once(self, episode: str, step: str, make: Callable[[], Any]) -> Any:
        """What was stored for this step, or else what `make` gives, which is on disk before it returns."""
        if (value := self._get(episode, step)) is None:
            self._put(episode, step, value := make())
        return value

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _get(self, episode: str, step: str) -> Any:
        found = self._run("SELECT value FROM steps WHERE episode = ? AND step = ?", episode, step)
        return json.loads(found[0][0]) if found else None

    def _put(self, episode: str, step: str, value: object) -> None:
        self._run("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", episode, step, json.dumps(value))

    def _run(self, statement: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise BadFile(f"cannot use {self._path}: {error}") from None
