"""Reports and comparisons as terminal tables. Names come from files, so each is a Text, free of markup."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions
from rich.table import Column, Table
from rich.text import Text

from gaugeblock_evaluation.comparison import Comparison, Difference, Paired
from gaugeblock_evaluation.ranking import Leaderboard, Standing
from gaugeblock_evaluation.report import Report, decimal, interval, percent, rules_in_words
from gaugeblock_evaluation.sections import hardest
from gaugeblock_evaluation.summaries import FIGURES, Summary

_COUNTS = ("Reward", "Scored", "Zeros", "Unscored")
_LISTED_MISTAKES, _LISTED_TASKS = 8, 5
_UNBOUNDED = 10_000


@dataclass
class _Table:
    """A cell's second line is its interval, which goes beside the figure if there is room."""

    headings: Sequence[str]
    rows: list[list[str]]
    first: str = "Model"
    stacked: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        flat = self._of(list(zip(*map(_side_by_side, zip(*self.rows, strict=True)), strict=True)))
        width = console.measure(flat, options=options.update_width(_UNBOUNDED)).maximum
        yield self._of(self.rows) if self.stacked or width > options.max_width else flat

    def _of(self, rows: Sequence[Sequence[str]]) -> Table:
        table = Table(Column(self.first, overflow="fold"), box=None, pad_edge=False, caption=" ")
        for index, heading in enumerate(self.headings, 1):
            widest = max(len(line) for row in rows for line in row[index].split("\n"))
            table.add_column(Text(heading), justify="right", min_width=widest, overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))
        return table


def _side_by_side(column: Sequence[str]) -> list[str]:
    cells = [cell.partition("\n") for cell in column]
    width = max(len(bounds) for _, _, bounds in cells)
    return [f"{figure} {bounds:>{width}}" if width else figure for figure, _, bounds in cells]


def show_report(report: Report) -> None:
    _show(_blocks(report))


def show_comparison(comparison: Comparison, top: int) -> None:
    blocks: list[_Table | Text] = [Text(f"A is {comparison.a}\nB is {comparison.b}\n")]
    for kind, paired in comparison.kinds.items():
        blocks += _paired(kind, paired, top)
    _show([*blocks, *_warnings(comparison.notes)])


def _show(blocks: Iterable[_Table | Text]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = _UNBOUNDED
    for block in blocks:
        console.print(block, soft_wrap=isinstance(block, Text))


def _blocks(report: Report) -> Iterator[_Table | Text]:
    if report.cad:
        kind = report.ranked_kind
        yield Text(f"{report.title_of(kind)}, {report.cad.split} split, {report.rules_of(kind)}", "bold")
        yield from _warnings(report.flags.get(kind, []))
        yield from _leaderboard(report.cad)
        yield from _sections(report, kind)
    for kind, summaries in report.summaries.items():
        yield Text(f"{kind}, {report.rules_of(kind)}", "bold")
        yield from _warnings(report.flags.get(kind, []))
        yield from _summaries(kind, summaries)
        yield from _sections(report, kind)
        yield from _warnings(report.advice_on(kind))
    yield from _warnings(report.notes)


def _summaries(kind: str, summaries: Sequence[Summary]) -> Iterator[_Table | Text]:
    ranking = [
        [
            f"{each.rank or '-':>2} {_name(each)}",
            _over(decimal(each.reward.mean if each.reward else None), interval(each.reward, ".3f")),
            _over(percent(each.pass_rate.mean if each.pass_rate else None), interval(each.pass_rate)),
            f"{each.tasks:,}",
            *_counts(each)[1:],
        ]
        for each in summaries
    ]
    yield Text.assemble(
        ("Ranking. ", "bold"), "By reward. Each task weighs the same; 95% intervals are in brackets."
    )
    yield _Table(["Reward", "Pass", "Tasks", *_COUNTS[1:]], ranking)
    yield from _caveats(summaries)
    if figures := FIGURES.get(kind):

        def cells(each: Summary) -> Iterator[str]:
            for name, figure in figures.items():
                yield _over(
                    figure.show(each.figures[name]), interval(each.intervals.get(name), figure.layout)
                )

        yield Text.assemble(("Averages. ", "bold"), "Over scored answers.")
        headings = [figure.heading for figure in figures.values()]
        yield _Table(headings, [[_name(each), *cells(each)] for each in summaries], stacked=True)


def _paired(kind: str, paired: Paired, top: int) -> Iterator[_Table | Text]:
    yield Text(f"{kind}, {rules_in_words(paired.rules)}, on {paired.tasks:,} shared task(s)", "bold")
    yield from _warnings(paired.notes)
    rows = [_difference(name, each) for name, each in paired.measures.items()]
    yield _Table(["A", "B", "B − A", "95%", "B wins", "B loses", "Ties"], rows, "")
    for name, each in paired.measures.items():
        ahead = "B is ahead" if each.low > 0 else "A is ahead" if each.high < 0 else ""
        yield Text(f"{name.capitalize()}: {ahead or 'these tasks do not tell A from B'}.")
    if moved := paired.moved[:top]:
        yield Text.assemble(
            ("\nTasks that moved most. ", "bold"), "Mean rewards, and why the worse side failed."
        )
        rows = [
            [
                move.task,
                decimal(move.a_reward),
                decimal(move.b_reward),
                f"{move.difference:+.3f}",
                move.a_mistake if (move.difference, move.b_pass) > (0, move.a_pass) else move.b_mistake,
            ]
            for move in moved
        ]
        yield _Table(["A", "B", "B − A", "Cause"], rows, "Task")


def _difference(name: str, each: Difference) -> list[str]:
    show, signed = (percent, "+.1%") if name == "pass" else (decimal, "+.3f")
    change = [f"{each.difference:{signed}}", f"[{each.low:{signed}}, {each.high:{signed}}]"]
    counts = (f"{count:,}" for count in (each.wins, each.losses, each.ties))
    return [name.capitalize(), show(each.a), show(each.b), *change, *counts]


def _leaderboard(board: Leaderboard) -> Iterator[_Table | Text]:
    ranking, tiers = [], []
    for each in board.standings:
        all_pass = percent(each.all_pass.mean if each.all_pass else None)
        ranking.append(
            [f"{each.rank or '-':>2} {_name(each)}", all_pass, interval(each.all_pass), *_counts(each)]
        )
        estimates = [each.tiers.get(tier) for tier in board.tiers]
        tiers.append([_name(each), *(percent(estimate.mean if estimate else None) for estimate in estimates)])
    yield _Table(["All-pass", "95%", *_COUNTS], ranking)
    yield _Table(board.tiers, tiers)
    if mistakes := board.mistakes[:_LISTED_MISTAKES]:
        yield _Table(
            ["Answers"], [[label, str(count)] for label, count in mistakes], first="Commonest mistakes"
        )
    yield from _caveats(board.standings)


def _sections(report: Report, kind: str) -> Iterator[_Table | Text]:
    tasks = hardest(report.tasks_of(kind), report.models_of(kind), _LISTED_TASKS)
    for section in [*report.sections_of(kind), *[tasks] * bool(tasks.rows)]:
        yield Text.assemble((f"{section.title}. ", "bold"), section.note)
        rows = [[name, *(_over(cell.text, cell.interval) for cell in cells)] for name, cells in section.rows]
        yield _Table(section.headings, rows, section.first)


def _over(figure: str, bounds: str) -> str:
    return f"{figure}\n{bounds}".rstrip()


def _warnings(notes: Iterable[str]) -> Iterator[Text]:
    return (Text(note, "yellow") for note in notes)


def _name(line: Standing | Summary) -> str:
    return line.model + " (no model)" * line.baseline + " *" * bool(line.provisional)


def _counts(line: Standing | Summary) -> list[str]:
    return [decimal(line.mean_reward), *(f"{count:,}" for count in (line.scored, line.zeros, line.unscored))]


def _caveats(lines: Sequence[Standing | Summary]) -> Iterator[Text]:
    for line in lines:
        reasons = {"provisional": line.provisional, "not ranked": line.unranked}
        if said := [f"{state} ({'; '.join(why)})" for state, why in reasons.items() if why]:
            yield Text(f"{'* ' * bool(line.provisional)}{line.model} is {' and '.join(said)}", "yellow")
