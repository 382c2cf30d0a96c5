"""Each caller's recent answers: which of them stay, within a count and a size."""

import json
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from gaugeblock_service.page.stores import INDEX, Change, Store


class Entry(TypedDict):
    """A line of a shelf's index."""

    key: str
    at: float
    kind: str
    outcome: str
    reward: float | None
    id: str | None
    detail: str
    sizes: dict[str, int]
    """Of its record and its references, by their names on the shelf. Answers may share a reference."""


class Answer(NamedTuple):
    entry: Entry
    parts: Mapping[str, object]
    """JSON text, or a value that is worth turning into it only if the shelf lacks it."""


class Shelves:
    def __init__(self, store: Store, most: int, most_bytes: int) -> None:
        self._store, self._most, self.most_bytes = store, most, most_bytes

    def put(self, caller: str, answers: Sequence[Answer]) -> None:
        parts = {name: part for answer in answers for name, part in answer.parts.items()}

        def plan(index: bytes | None) -> Change:
            old = _unpack(index) or []
            entries = sorted([*old, *(answer.entry for answer in answers)], key=lambda entry: entry["at"])
            kept = survivors(entries, self._most, self.most_bytes)
            had, needed = _names(old), _names(kept)
            return Change({INDEX: _pack(kept), **{n: _pack(parts[n]) for n in needed - had}}, had - needed)

        self._store.change(caller, plan)

    def entries(self, caller: str) -> list[Entry]:
        """The newest first."""
        return (self.part(caller, INDEX) or [])[::-1]

    def part(self, caller: str, name: str) -> Any:
        """None if it has gone."""
        return _unpack(self._store.fetch(caller, name))


def survivors(entries: Sequence[Entry], most: int, most_bytes: int) -> list[Entry]:
    """The kind and outcome that take the most room lose their oldest, so a rare failure outlives a flood."""
    groups: dict[tuple[str, str], deque[Entry]] = defaultdict(deque)
    weights, users, sizes = Counter[tuple[str, str]](), Counter[str](), dict[str, int]()
    for entry in entries:
        groups[entry["kind"], entry["outcome"]].append(entry)
        weights[entry["kind"], entry["outcome"]] += sum(entry["sizes"].values())
        users.update(entry["sizes"].keys())
        sizes.update(entry["sizes"])
    count, size = len(entries), sum(sizes.values())
    while count > most or size > most_bytes:
        largest = max(groups, key=lambda group: len(groups[group]) if count > most else weights[group])
        leaving = groups[largest].popleft()["sizes"]
        users.subtract(leaving.keys())
        weights[largest] -= sum(leaving.values())
        size -= sum(sizes[name] for name in leaving if not users[name])
        count -= 1
    staying = {entry["key"] for group in groups.values() for entry in group}
    return [entry for entry in entries if entry["key"] in staying]


def _names(entries: Iterable[Entry]) -> set[str]:
    return {name for entry in entries for name in entry["sizes"]}


def _pack(part: object) -> bytes:
    return zlib.compress((part if isinstance(part, str) else json.dumps(part)).encode(), 1)


def _unpack(packed: bytes | None) -> Any:
    return json.loads(zlib.decompress(packed)) if packed else None
