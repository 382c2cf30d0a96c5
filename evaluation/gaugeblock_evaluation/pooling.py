"""Joining one model's seeds and shards, so that each answer counts once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from gaugeblock_evaluation.entries import Entry, grouped

Answers = dict[bytes, Counter[bytes]]
"""For each task, how often each scored answer was given."""


class _Seed:
    """Batches that agree wherever they overlap: shards, copies and retries of one run of the model."""

    def __init__(self) -> None:
        self.answers: Answers = defaultdict(Counter)
        self.scored: list[Entry] = []
        self._unscored: dict[bytes, list[Entry]] = {}
        self._asked = Counter[bytes]()

    def overlap(self, answers: Answers) -> int:
        """The tasks in common, or -1 if the answers to one of them differ."""
        shared = answers.keys() & self.answers.keys()
        pairs = ((answers[task], self.answers[task]) for task in shared)
        return len(shared) if all(ours <= theirs or theirs <= ours for ours, theirs in pairs) else -1

    def add(self, entries: Sequence[Entry]) -> None:
        for task, some in grouped(entries, lambda entry: entry.task).items():
            given = Counter[bytes]()
            for entry in some:
                given[entry.answer] += entry.status == "scored"
                if entry.status == "scored" and given[entry.answer] > self.answers[task][entry.answer]:
                    self.answers[task][entry.answer] += 1
                    self.scored.append(entry)
            if len(some) > self._asked[task]:
                self._asked[task] = len(some)
                self._unscored[task] = [entry for entry in some if entry.status != "scored"]

    @property
    def unscored(self) -> list[Entry]:
        """Less those that a retry made good."""
        return [
            entry
            for task, some in self._unscored.items()
            for entry in some[: max(0, self._asked[task] - self.answers.get(task, Counter()).total())]
        ]


def pooled(entries: Sequence[Entry], flawed: Collection[int]) -> tuple[list[Entry], int]:
    """The entries that count, in their order, and the number of seeds.

    Two seeds often give the same reply to an easy task, and both must count. So an equal answer is a repeat
    only if its batch agrees with the other on every task that they share. Of two copies the later counts,
    unless its batch is `flawed`.
    """
    lines = {
        (each.batch, each.task, each.answer, each.line or place): each for place, each in enumerate(entries)
    }
    batches = grouped(lines.values(), lambda entry: entry.batch)
    seeds: list[_Seed] = []
    for batch in sorted(batches, key=lambda number: (number in flawed, -number)):
        answers: Answers = defaultdict(Counter)
        for entry in batches[batch]:
            if entry.status == "scored":
                answers[entry.task][entry.answer] += 1
        seed = max(seeds, key=lambda each: each.overlap(answers), default=None)
        if seed is None or seed.overlap(answers) < 0:
            seeds.append(seed := _Seed())
        seed.add(batches[batch])
    kept = {id(entry) for seed in seeds for entry in (*seed.scored, *seed.unscored)}
    return [entry for entry in entries if id(entry) in kept], len(seeds)
