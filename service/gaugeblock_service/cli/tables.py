"""A report as terminal tables. Names come from files, so each is wrapped in Text, which has no markup."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gaugeblock_evaluation.ranking import Leaderboard, Standing
from gaugeblock_evaluation.report import Report, decimal, interval, percent
from gaugeblock_evaluation.summaries import FIGURES, Summary

_COUNTS = ("Reward", "Scored", "Zeros", "Unscored")
_LISTED_MISTAKES = 8
_UNBOUNDED = 10_000


def show_report(report: Report) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = _UNBOUNDED
    for block in _blocks(report):
        console.print(block, soft_wrap=isinstance(block, Text))


def _blocks(report: Report) -> Iterator[Table | Text]:
    if report.cad:
        kind = report.ranked_kind
        yield Text(f"{report.title_of(kind)}, {report.cad.split} split, {report.rules_of(kind)}", "bold")
        yield from _leaderboard(report.cad)
        yield from _sections(report, kind)
    for kind, summaries in report.summaries.items():
        yield Text(f"{kind}, {report.rules_of(kind)}", "bold")
        if figures := FIGURES.get(kind):
            headings = [figure.heading for figure in figures.values()]
            rows = [
                [_name(each), *(figure.show(each.figures[name]) for name, figure in figures.items())]
                for each in summaries
            ]
            yield _table(headings, rows)
        yield _table(_COUNTS, [[_name(each), *_counts(each)] for each in summaries])
        yield from _caveats(summaries)
        yield from _sections(report, kind)
    yield from (Text(note, "yellow") for note in report.notes)


def _leaderboard(board: Leaderboard) -> Iterator[Table | Text]:
    ranking, tiers = [], []
    for each in board.standings:
        all_pass = percent(each.all_pass.mean if each.all_pass else None)
        ranking.append(
            [f"{each.rank or '-':>2} {_name(each)}", all_pass, interval(each.all_pass), *_counts(each)]
        )
        estimates = [each.tiers.get(tier) for tier in board.tiers]
        tiers.append([_name(each), *(percent(estimate.mean if estimate else None) for estimate in estimates)])
    yield _table(["All-pass", "95%", *_COUNTS], ranking)
    yield _table(board.tiers, tiers)
    if mistakes := board.mistakes[:_LISTED_MISTAKES]:
        yield _table(
            ["Answers"], [[label, str(count)] for label, count in mistakes], first="Commonest mistakes"
        )
    yield from _caveats(board.standings)


def _sections(report: Report, kind: str) -> Iterator[Table | Text]:
    for section in report.sections_of(kind):
        yield Text.assemble((f"{section.title}. ", "bold"), section.note)
        rows = [[name, *(cell.text for cell in cells)] for name, cells in section.rows]
        yield _table(section.headings, rows, section.first)


def _table(headings: Sequence[str], rows: list[list[str]], first: str = "Model") -> Table:
    columns = [
        Column(
            Text(heading), justify="right", min_width=max(len(row[index]) for row in rows), overflow="fold"
        )
        for index, heading in enumerate(headings, 1)
    ]
    table = Table(Column(first, overflow="fold"), *columns, box=None, pad_edge=False, caption=" ")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _name(line: Standing | Summary) -> str:
    return line.model + " (no model)" * line.baseline + " *" * bool(line.provisional)


def _counts(line: Standing | Summary) -> list[str]:
    return [decimal(line.mean_reward), *(f"{count:,}" for count in (line.scored, line.zeros, line.unscored))]


def _caveats(lines: Sequence[Standing | Summary]) -> Iterator[Text]:
    for line in lines:
        reasons = {"provisional": line.provisional, "not ranked": getattr(line, "unranked", [])}
        if said := [f"{state} ({'; '.join(why)})" for state, why in reasons.items() if why]:
            yield Text(f"{'* ' * bool(line.provisional)}{line.model} is {' and '.join(said)}", "yellow")
