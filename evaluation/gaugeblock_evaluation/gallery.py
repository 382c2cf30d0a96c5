"""The answers that a page opens, within a size that a browser and an inbox can take."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gaugeblock.kinds import registry
from gaugeblock.limits import KIB, MIB
from gaugeblock.replies import check_reply, reply_text
from gaugeblock_evaluation.by_task import Attempts, Task
from gaugeblock_evaluation.runs import Key, Run
from gaugeblock_evaluation.stored import Row, Shelf

SHOWN_CHARACTERS = 6000
# Each is for all the kinds of one page.
TASK_BYTES, EXAMPLE_BYTES = 12 * MIB, 6 * MIB
_PORTRAIT = re.compile(r'<symbol id="gaugeblock-reference"(.*)</symbol>', re.DOTALL)


class Failures(NamedTuple):
    """Those of one kind. Baselines are left out."""

    counts: list[tuple[str, int]]
    """Of each mistake, the commonest first."""
    examples: dict[str, list[tuple[str, Row]]]
    """For each mistake, some failed answers and their models."""


class Shown(NamedTuple):
    model: str
    attempts: Attempts
    row: Row


class Listed(NamedTuple):
    task: Task
    answers: list[Shown]
    """Empty if the page had no room."""


def failures(runs: Mapping[Key, Run], most: int, room: int) -> Failures:
    """Every model's first example of each mistake comes before anyone's second."""
    counts, seen, candidates = Counter[str](), Counter[tuple[str, str]](), []
    for key, run in sorted(runs.items()):
        if key.baseline:
            continue
        counts += run.mistakes
        for label, row in run.examples:
            seen[label, key.model] += 1
            candidates.append((seen[label, key.model], label, key.model, row))
    examples = defaultdict(list)
    for place, label, model, row in sorted(candidates, key=lambda each: (each[0], -counts[each[1]])):
        if place <= most and (size := _size(row)) <= room:
            room -= size
            examples[label].append((model, row))
    return Failures(counts.most_common(), dict(examples))


def opened(tasks: Sequence[Task], models: Sequence[str], shelf: Shelf, room: int) -> Iterator[Listed]:
    """Once the room is used up, no more rows are read."""
    for task in tasks:
        answers = [
            Shown(model, attempts, shelf.get(attempts.shown.shelved))
            for model in models
            if room >= 0 and (attempts := task.of_models.get(model))
        ]
        if answers:
            rows = [each.row for each in answers]
            room -= sum(map(_size, rows)) + _length(wanted(rows[0])) + len(portrait(rows)) * 4 // 3
        yield Listed(task, answers if room >= 0 else [])


def portrait(rows: Iterable[Row]) -> str:
    """An SVG of the reference alone, from the first of these answers whose drawing carries one."""
    for row in rows:
        if found := _PORTRAIT.search(row.drawing or ""):
            style = 'fill="none" fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round"'
            return f'<svg xmlns="http://www.w3.org/2000/svg" style="background:#fff" {style}{found[1]}</svg>'
    return ""


def written(row: Row) -> list[tuple[str, str]]:
    """What the model wrote, with a heading for each piece if there are several."""
    if "completion" in row.replies or not row.replies:
        return [("", row.program or row.reply)]
    return [(name.capitalize(), _text(reply)) for name, reply in row.replies.items()]


def wanted(row: Row) -> list[tuple[str, str]]:
    """What the results file says of the task, under headings."""
    kind, given = registry.find(row.kind), row.attachment
    pieces = {"Prompt": _asked(row.columns.get("prompt"))}
    if row.attachment_path:
        pieces["File"] = row.attachment_path
    elif isinstance(given, dict) and isinstance(given.get("code"), str):
        pieces["Program"] = given["code"]
    elif isinstance(given, list):
        pieces["Requirements"] = "\n".join(json.dumps(each, ensure_ascii=False) for each in given)
    elif kind and not kind.drawable:
        pieces["Text"] = row.feedback.subject(row)
    if isinstance(facts := (row.measured or {}).get("reference"), dict):
        lines = (f"{name.replace('_', ' ')}: {_fact(value)}" for name, value in facts.items())
        pieces["Measured"] = "\n".join(line for line in lines if not line.startswith("triangles"))
    return [(heading, text) for heading, text in pieces.items() if text]


def _fact(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_fact, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _asked(prompt: Any) -> str:
    """The last message's words, without its pictures."""
    if isinstance(prompt, list) and prompt and isinstance(prompt[-1], dict):
        prompt = prompt[-1].get("content")
    if isinstance(prompt, list):
        return "\n".join(str(part["text"]) for part in prompt if isinstance(part, dict) and part.get("text"))
    return prompt if isinstance(prompt, str) else ""


def _text(reply: Any) -> str:
    try:
        return reply_text(check_reply(reply))
    except ValueError:
        return ""


def _size(row: Row) -> int:
    """On the page, at most."""
    return 4 * KIB + len(row.drawing or "") * 4 // 3 + _length([("", row.detail), *written(row)])


def _length(pieces: Sequence[tuple[str, str]]) -> int:
    shown = (text[:SHOWN_CHARACTERS].expandtabs(4) for _, text in pieces)
    # An escape takes five bytes.
    return sum(len(text.encode(errors="replace")) + 4 * sum(map(text.count, "<>&'\"")) for text in shown)
