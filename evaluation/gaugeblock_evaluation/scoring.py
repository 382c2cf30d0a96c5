"""Scoring a file of answers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gaugeblock import Result
from gaugeblock.scorer import BlockingScorer
from gaugeblock_evaluation.answers import Answer, Choices, count_answers, read_answers
from gaugeblock_evaluation.resume import ResultsFile
from gaugeblock_evaluation.rows import dump_row
from gaugeblock_evaluation.stream import require_ready, score_in_order


@dataclass
class Tally:
    scored: int = 0
    failed_calls: int = 0
    bad_lines: int = 0
    resumed: int = 0


class FileRun:
    def __init__(self, path: Path, choices: Choices, service: BlockingScorer) -> None:
        self.rows = count_answers(path)
        self.tally = Tally()
        self.on_result: Callable[[Answer, Result], None] = lambda *_: None
        self._path, self._choices, self._service = path, choices, service

    def write(self, write: Callable[[bytes], object]) -> None:
        for row in self._scored(self._answers()):
            write(row)

    def save(self, out: Path, *, overwrite: bool) -> None:
        """Goes on from what `out` already holds."""
        with ResultsFile(out) as results:
            if overwrite:
                require_ready(self._service)  # or a mistyped URL would cost the old results for nothing
                results.clear()
            unread, mended = self._answers(), set()
            for answer, result in results.kept(unread):
                if result:
                    self.tally.resumed += 1
                    self._note(answer, result)
                else:
                    mended.add(answer.row)
            if mended:
                results.replace(mended, self._scored(each for each in self._answers() if each.row in mended))
            for row in self._scored(unread):
                results.append(row)

    def _answers(self) -> Iterator[Answer]:
        return read_answers(self._path, self._choices)

    def _scored(self, answers: Iterable[Answer]) -> Iterator[bytes]:
        for answer, result in score_in_order(answers, self._service):
            self._note(answer, result)
            yield dump_row(answer, result, self.rows)

    def _note(self, answer: Answer, result: Result) -> None:
        self.tally.scored += result.status == "scored"
        self.tally.failed_calls += result.status == "unavailable"
        self.tally.bad_lines += result.status == "invalid"
        self.on_result(answer, result)
