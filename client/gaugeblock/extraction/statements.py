"""What each top-level statement of some Python reads and sets, by its words alone. It need not compile."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_COMMENT_OR_STRING = re.compile(
    r"#[^\n]*+|(?:\b(?P<prefix>[rbufRBUF]{1,2}))?(?:"
    r"(?P<long>\"\"\"|''')(?:[^\\\"']++|\\.|(?!(?P=long))[\"'])*+(?P=long)?"
    r"|\"(?:[^\\\"\n]++|\\.)*+\"?|'(?:[^\\'\n]++|\\.)*+'?)",
    re.DOTALL,
)
_FIELD = re.compile(r"\{([\w .]*+)")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*+")
_READ = re.compile(_NAME.pattern + r"(?![ \t]*+=(?!=))")
_MARK = re.compile(r"[(\[{]|[)\]}]|[=!:]=|<<=|>>=|[<>]=|[-+*/%&|^@]?=|[;:]")
_LOCAL = re.compile(r"\b(?:for|lambda)\b((?:(?!\bin\b)[\w ,()*]){0,200}+)")
_PARAMETER = re.compile(r"[(,*]\s*+(\w++)")
_ALIAS = re.compile(r"\bas\s++(\w++)")
_WORD = re.compile(r"\s*+(\w*+)\s*+(\w*+)")
_HEADERS = ("if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class")
_SEQUELS = ("elif", "else", "except", "finally")
_SHOW = re.compile(r"\b(?:show\w{0,12}|display|export\w{0,12}|save)\(\s*+(\w*+)")
_NOT_CHANGED = {"cq", "cadquery", "print", "assert", *keyword.kwlist}


@dataclass
class Statement:
    text: str = ""
    reads: set[str] = field(default_factory=set)
    """Before it has set them itself."""
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """In place, as `places.append(...)` does."""
    shows: set[str] = field(default_factory=set)
    """Or exports."""
    opener: str = ""
    """Its first word."""
    may_not_run: bool = False

    @property
    def defines(self) -> bool:
        return self.opener in ("def", "class")


def words_of(code: str) -> str:
    """The same lines without their comments, and with brackets in place of their strings."""

    def replace(found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return ""
        fields = _FIELD.findall(found[0]) if "f" in (found["prefix"] or "").lower() else []
        return "(" + ",".join(fields) + "\n" * found[0].count("\n") + ")"

    return _COMMENT_OR_STRING.sub(replace, code)


def open_brackets(words: str) -> int:
    return sum(map(words.count, "([{")) - sum(map(words.count, ")]}"))


def statements(code: str) -> list[Statement]:
    """Between them, they hold all of `code`."""
    groups, comments = list[list[tuple[str, str]]](), ""
    for text, words in _logical_lines(code):
        if not words.strip():
            comments += text
            continue
        follows = words[0].isspace() or _first_words(words)[0] in _SEQUELS
        if not groups or not (follows or groups[-1][-1][1].startswith("@")):
            groups.append([])
        groups[-1].append((comments + text, words))
        comments = ""
    return [*map(_statement, groups), *[Statement(comments)] * bool(comments)]


def _logical_lines(code: str) -> Iterator[tuple[str, str]]:
    texts, wordings, depth = list[str](), list[str](), 0
    for text, words in zip(code.split("\n"), words_of(code).split("\n"), strict=True):
        texts.append(f"{text}\n")
        wordings.append(words.removesuffix("\\"))
        if (depth := max(0, depth + open_brackets(words))) == 0 and not words.endswith("\\"):
            yield "".join(texts), " ".join(wordings)
            texts, wordings = [], []
    if texts:
        yield "".join(texts), " ".join(wordings)


def _statement(lines: list[tuple[str, str]]) -> Statement:
    header = next((words for _, words in lines if not words.startswith("@")), "")
    opener, name = _first_words(header)
    found = Statement("".join(text for text, _ in lines), opener=opener)
    found.may_not_run = opener in ("if", "try", "for", "while") and name != "__name__"
    shared = set[str]()
    for _, words in lines:
        for targets, value, updates in _clauses(words):
            _note(found, targets, value, updates)
            if _first_words(value)[0] == "global":
                shared.update(_NAME.findall(value))
    if found.defines:
        found.sets, found.changes, found.shows = {name}, found.sets & shared, set()
    return found


def _clauses(line: str) -> Iterator[tuple[list[str], str, bool]]:
    """Each simple statement or header in a line: what it assigns to, the rest, and whether as `+=` does."""
    depth, start, targets, updates = 0, 0, list[str](), False
    header = _first_words(line)[0] in _HEADERS
    for mark in _MARK.finditer(line):
        sign, before = mark[0], slice(start, mark.start())
        depth += (sign in "([{") - (sign in ")]}")
        if depth or sign in ")]}" or sign in ("==", "!=", "<=", ">=", ":="):
            continue
        if sign == ";" or (sign == ":" and header):
            yield targets, line[before], updates
            start, targets, updates, header = mark.end(), [], False, False
        elif sign != ":":
            targets.append(line[before].partition(":")[0])
            start, updates = mark.end(), sign != "="
    yield targets, line[start:], updates


def _note(found: Statement, targets: list[str], value: str, updates: bool) -> None:
    first, second = _first_words(value)
    reads, sets = set(_READ.findall(value)), set(_ALIAS.findall(value))
    looped = {name for names in _LOCAL.findall(value) for name in _NAME.findall(names)}
    if first in ("import", "from"):
        imported = value.partition("import")[2].strip(" ()")
        reads, sets = (
            set(),
            {each.split()[-1].partition(".")[0] for each in imported.split(",") if each.strip()},
        )
    elif first in ("def", "class"):
        sets = {second, *(_PARAMETER.findall(value) if first == "def" else ())}
        reads -= sets
    elif first == "for":
        sets = looped
    elif shown := _SHOW.findall(value):
        found.shows.update(filter(None, shown), [first] * ("." in value and first not in _NOT_CHANGED))
    elif not targets and first not in _NOT_CHANGED and "(" in value:
        # A method may change its object, and a function its first argument.
        called = "." not in value.partition("(")[0]
        found.changes.update(_NAME.findall(value)[: 1 + called])
    if not targets:
        reads -= sets
    for target in targets:
        names = _NAME.findall(target)
        if "." in target or "[" in target.lstrip(" [("):
            found.changes.update(names[:1])
            reads.update(names)
        else:
            sets.update(names)
            reads.update(names * updates)
    found.reads |= {name for name in reads - looped if name not in found.sets and not keyword.iskeyword(name)}
    found.sets |= sets


def _first_words(words: str) -> tuple[str, str]:
    found = _WORD.match(words)
    assert found
    return found[1], found[2]
