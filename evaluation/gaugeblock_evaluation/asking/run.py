"""Playing every episode side by side, and writing their rows in order."""

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from gaugeblock.scorer import BlockingScorer
from gaugeblock.turns import Turns
from gaugeblock_evaluation.asking.episodes import Episode, Played, Player
from gaugeblock_evaluation.asking.journal import Journal, journal_beside
from gaugeblock_evaluation.asking.model import Model, ModelUnusable, Stopped
from gaugeblock_evaluation.asking.rows import episode_row
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.resume import ResultsFile
from gaugeblock_evaluation.stream import require_ready

_MOST_FAILURES_IN_A_ROW = 10
_WAY_OUT = "Choose another --out, or pass --overwrite to start again."


@dataclass
class Tally:
    scored: int = 0
    failed_calls: int = 0
    bad_tasks: int = 0
    new_calls: int = 0
    kept_calls: int = 0


class EvalRun:
    def __init__(
        self, episodes: Sequence[Episode], model: Model, service: BlockingScorer, turns: Turns, drawings: bool
    ) -> None:
        self.tally = Tally()
        self.on_played: Callable[[Played], None] = lambda _: None
        """Called from any thread."""
        self.on_interrupt: Callable[[], None] = lambda: None
        self._episodes, self._model, self._service = episodes, model, service
        self._turns, self._drawings = turns, drawings
        self._stopped_by: BaseException | None = None
        self._failures_in_a_row = 0

    def save(self, out: Path, *, concurrency: int, overwrite: bool) -> None:
        """Writes `out` anew, from the journal as far as that goes."""
        path = journal_beside(out)
        with ResultsFile(out) as results:
            if overwrite:
                require_ready(self._service)  # or a mistyped URL would cost the old results for nothing
                path.unlink(missing_ok=True)
            elif out.stat().st_size and not path.exists():
                raise BadFile(f"{out} exists, and there is no {path.name} to go on from. {_WAY_OUT}")
            with contextlib.closing(Journal(path)) as journal:
                self._take_over(journal, out)
                if not overwrite and not journal.episodes():
                    require_ready(self._service)
                results.clear()
                player = Player(self._model, self._service, journal, self._turns, self._drawings)
                for row, played in enumerate(self._in_order(player, concurrency), 1):
                    results.append(
                        episode_row(played, self._model.name, self._turns, row, len(self._episodes))
                    )
                    self._count(played)
        if self._stopped_by:
            raise self._stopped_by

    def _take_over(self, journal: Journal, out: Path) -> None:
        """Raises BadFile, having changed nothing, if the journal is another run's."""
        stored = journal.episodes()
        then = (journal.settings or {}) if stored else {}
        now: dict[str, Any] = {"model": self._model.name, "sampling": self._model.sampling}
        if self._turns.max_turns > 1:
            now["feedback"] = self._turns.feedback
        for name in sorted(now.keys() & then.keys()):
            if now[name] != then[name]:
                was, asked = json.dumps(then[name]), json.dumps(now[name])
                raise BadFile(f"{out} was made with the {name} {was}, not {asked}. {_WAY_OUT}")
        if lost := len(stored - {episode.key for episode in self._episodes}):
            raise BadFile(
                f"{out} has {lost:,} answer(s) that this run would drop: a task's id or prompt changed, "
                f"or there are fewer tasks or samples. {_WAY_OUT}"
            )
        journal.settings = then | now

    def _in_order(self, player: Player, concurrency: int) -> Iterator[Played]:
        """After a stop, calls under way are still stored, and episodes that the journal holds still come."""
        # Not an executor, whose threads would hold up a second Ctrl-C until their calls end.
        with ThreadPool(min(concurrency, len(self._episodes))) as pool:
            outcomes = pool.imap(lambda episode: self._play(player, episode), self._episodes)
            try:
                while True:
                    try:
                        if played := next(outcomes):
                            yield played
                    except StopIteration:
                        return
                    except KeyboardInterrupt as interrupt:
                        if self._model.stopping.is_set():
                            raise
                        self._stop(interrupt)
                        self.on_interrupt()
            finally:
                self._model.stopping.set()

    def _play(self, player: Player, episode: Episode) -> Played | None:
        try:
            played = player.play(episode)
        except Stopped:
            return None
        except Exception as error:
            self._stop(error)
            return None
        if played.failure and not played.failure.refused:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                said = (
                    f"{_MOST_FAILURES_IN_A_ROW} model calls in a row failed, the last with: {played.failure}"
                )
                self._stop(ModelUnusable(said))
        elif played.new_calls:
            self._failures_in_a_row = 0
        self.on_played(played)
        return played

    def _stop(self, cause: BaseException) -> None:
        self._stopped_by = self._stopped_by or cause
        self._model.stopping.set()

    def _count(self, played: Played) -> None:
        result = played.unscored or played.results[-1]
        self.tally.scored += result.status == "scored"
        self.tally.failed_calls += result.status == "unavailable"
        self.tally.bad_tasks += result.status == "invalid"
        self.tally.new_calls += played.new_calls
        self.tally.kept_calls += len(played.calls) - played.new_calls
