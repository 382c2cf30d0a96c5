"""From the blocks that a reply offers to its one program: the last to give a part, and what that needs.

Whether a block compiles or runs never decides, so a second candidate is never a second chance.
"""

import builtins
import re
import textwrap
from collections import defaultdict

from gaugeblock.extraction.statements import Statement, open_brackets, statements, words_of

MOST_CHARACTERS = 1 << 17
_LESSER_NAMES = {"r", "solid", "part", "final_result"}
_PREDEFINED = {*vars(builtins), "cq", "cadquery", "math", "show_object", "__file__"}
_BUILDS = re.compile(r"\b(?:cq|cadquery)\.(?!importers|exporters)|\b[A-Z][a-z]\w*+\(")
_ELISION = re.compile(r"(?<!\[)\.\.\.(?![\],])")
_IMPORT = re.compile(r"^(?:import|from) ", re.MULTILINE)


def assemble(blocks: list[str], variable: str | None = None) -> str:
    if len(blocks := _latest(blocks)) > 1:
        blocks = [textwrap.dedent(block).strip() for block in _rejoined(blocks)]
    if len(blocks) == 1:
        return textwrap.dedent(blocks[0]).strip()
    parsed = list(map(statements, blocks))
    givers = _giving_a_part(blocks, parsed, variable)
    building = [index for index, block in enumerate(blocks) if _BUILDS.search(words_of(block))]
    last = (givers or building or [len(blocks) - 1])[-1]
    needed = _needed(parsed[: last + 1], set(givers))
    return ("".join(each.text for each in needed) + blocks[last]).strip()


def _latest(blocks: list[str]) -> list[str]:
    """A bound on the work, which is far above any real reply."""
    room = MOST_CHARACTERS
    for count, block in enumerate(reversed(blocks)):
        if (room := room - len(block) - 64) < 0:
            return blocks[-max(count, 1) :]
    return blocks


def _rejoined(blocks: list[str]) -> list[str]:
    """A block may go on where the one before it stopped: inside brackets, or in an indented suite."""
    joined, lines = list[list[str]](), set[str]()
    brackets = first_indent = last_indent = 0
    for block in blocks:
        words = words_of(block)
        own = [line for line in words.split("\n") if line.strip()] or [""]
        in_brackets = brackets > 0 and own[0].lstrip().startswith((".", ")"))
        in_suite = first_indent < _indent(own[0]) <= last_indent and not own[0].lstrip().startswith(".")
        quotes = lines.issuperset(line.strip() for line in own)
        if not joined or quotes or not (in_brackets or in_suite):
            joined.append([])
            brackets, first_indent = 0, _indent(own[0])
        joined[-1].append(block)
        lines.update(line.strip() for line in own)
        brackets += open_brackets(words)
        last_indent = _indent(own[-1]) + 8 * own[-1].rstrip().endswith(":")
    return ["\n".join(parts) for parts in joined]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _giving_a_part(blocks: list[str], parsed: list[list[Statement]], variable: str | None) -> list[int]:
    names, givers, quoting = {variable or "result"}, list[int](), list[int]()
    whole = set[str]()
    for index, (block, found) in enumerate(zip(blocks, parsed, strict=True)):
        words = words_of(block)
        sets = {name for each in found if each.opener not in ("import", "from") for name in each.sets}
        if open_brackets(words):  # which hides the statements after it
            sets.update(re.findall(r"^(\w++) *+=", block, re.MULTILINE))
        shows = {name for each in found for name in each.shows}
        others = (sets & _LESSER_NAMES) | (shows & sets if givers else shows)
        builds = not givers or _BUILDS.search(words)
        unnamed = "BuildPart(" in words or (shows and not sets and "cq.Workplane(" in words)
        added_to = any(each.changes & names and ".add(" in each.text for each in found)
        if not (sets & names or added_to or unnamed or (others and builds)):
            continue
        lines = {line.strip() for line in words.split("\n")} - {""}
        if givers and _ELISION.search(words):
            continue
        if lines < whole and not _IMPORT.search(words):
            quoting.append(index)
        else:
            whole, quoting = lines, []
        names |= others
        givers.append(index)
    # One such block is a correction that only drops lines. Several walk through the program.
    return givers[: -len(quoting)] if len(quoting) > 1 else givers


def _needed(parsed: list[list[Statement]], drafts: set[int]) -> list[Statement]:
    """The statements of the earlier blocks that the last block depends on, in order."""
    # A function reads its names when it is called, which may be after they are set again.
    bodies = defaultdict[str, set[str]](set)
    for each in (each for found in parsed[:-1] for each in found if each.defines):
        bodies[next(iter(each.sets))] |= each.reads
    for each in (each for each in parsed[-1] if each.defines):
        bodies[next(iter(each.sets))] = set(each.reads)
    wanted, always = set[str](), set[str]()

    def take(statement: Statement) -> None:
        if not statement.may_not_run:
            wanted.difference_update(statement.sets)
        unread = [] if statement.defines else list(statement.reads)
        wanted.update(unread)
        while unread:
            always.update(inner := bodies.pop(unread.pop(), ()))
            unread += inner

    for each in reversed(parsed[-1]):
        take(each)
    own = {name for each in parsed[-1] if not each.may_not_run for name in each.sets - each.reads}
    kept, stars = [], []
    for index in reversed(range(len(parsed) - 1)):
        for each in reversed(parsed[index]):
            touched = each.sets | each.changes
            if "*" in each.sets:
                stars += [each] * (index not in drafts or "*" not in own)
            elif any(name in wanted or (name in always and name not in own) for name in touched):
                kept.append(each)
                take(each)
    known = _PREDEFINED | own | {name for each in kept for name in each.sets}
    return (kept + stars * bool((wanted | always) - known))[::-1]
