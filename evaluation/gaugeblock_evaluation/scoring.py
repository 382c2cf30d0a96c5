"""Scoring a file of answers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gaugeblock import Client, Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.answer_folders import AnswerFolder
from gaugeblock_evaluation.answers import Answer, Choices, count_answers, read_answers, recorded_rules
from gaugeblock_evaluation.as_jobs import score_as_jobs
from gaugeblock_evaluation.resume import ResultsFile
from gaugeblock_evaluation.rows import dump_row
from gaugeblock_evaluation.stream import require_ready, score_in_order


@dataclass
class Tally:
    scored: int = 0
    failed_calls: int = 0
    bad_lines: int = 0
    resumed: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """The rows that each bad reference cost. They are among `bad_lines`."""


class FileRun:
    def __init__(
        self, path: Path | AnswerFolder, choices: Choices, service: BlockingScorer, *, as_jobs: bool = False
    ) -> None:
        """`as_jobs` needs a Client."""
        self.rows = count_answers(path)
        self.tally = Tally()
        self.on_result: Callable[[Answer, Result], None] = lambda *_: None
        self.on_bad_reference: Callable[[Answer, Result], None] = lambda *_: None
        """Called for the first answer to each."""
        self._path, self._choices, self._service = path, choices, service
        self._as_jobs = as_jobs
        self._out: Path | None = None
        self._still_bad: dict[str, bool] = {}

    def write(self, write: Callable[[bytes], object]) -> None:
        for row in self._scored(self._answers()):
            write(row)

    def save(self, out: Path, *, overwrite: bool) -> None:
        """Goes on from what `out` already holds."""
        self._out = out
        with ResultsFile(out) as results:
            if overwrite:
                require_ready(self._service)  # or a mistyped URL would cost the old results for nothing
                results.clear()
            unread, new = self._answers(), set()
            for answer, result in results.kept(unread):
                if result and self._stands(answer, result):
                    self.tally.resumed += 1
                    self._note(answer, result)
                else:
                    new.add(answer.row)
            results.replace(new, self._scored(each for each in self._answers() if each.row in new), self.rows)
            for row in self._scored(unread):
                results.append(row)

    def _answers(self) -> Iterator[Answer]:
        return read_answers(self._path, self._choices)

    def _stands(self, answer: Answer, stored: Result) -> bool:
        """A reference may have been mended by a higher limit, with no change to its file."""
        if not stored.bad_reference or answer.unscored:
            return True
        if (reference := _reference_of(answer, stored)) not in self._still_bad:
            [(_, again)] = score_in_order([answer], self._service)
            self._still_bad[reference] = again.bad_reference
        return self._still_bad[reference]

    def _scored(self, answers: Iterable[Answer]) -> Iterator[bytes]:
        if self._as_jobs and isinstance(self._service, Client):
            scored = score_as_jobs(answers, self._answers, self._service)
        else:
            scored = score_in_order(answers, self._service)
        for answer, result in scored:
            self._note(answer, result)
            yield dump_row(answer, result, self.rows, self._out)

    def _note(self, answer: Answer, result: Result) -> None:
        self.tally.scored += result.status == "scored"
        self.tally.failed_calls += result.status == "unavailable"
        self.tally.bad_lines += result.status == "invalid"
        if result.bad_reference:
            self.tally.dropped[reference := _reference_of(answer, result)] += 1
            if self.tally.dropped[reference] == 1:
                self.on_bad_reference(answer, result)
        self.on_result(answer, result)


def _reference_of(answer: Answer, refusal: Result) -> str:
    """Equal for the answers to one bad reference. One that is written out in its rows has no name."""
    rules = recorded_rules(answer.submission)
    digests = [value for name, value in rules.items() if name.endswith("_digest")]
    return repr([answer.origin.file or digests or [answer.task, refusal.detail]])
