"""The order in which generated tasks come, and the choices that name a stream of them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from gaugeblock.tasks.cad_tasks import LEVELS, Form, TaskSplit
from gaugeblock.tasks.dice import Dice
from gaugeblock.tasks.files import BadTasks

# Any change to what a seed gives needs a new version, beside this one.
GENERATOR = "1"
FORMS: tuple[Form, ...] = get_args(Form)


class Draw(NamedTuple):
    """All that decides a task, so it is the same whichever others are asked for."""

    kind: str
    split: TaskSplit
    form: Form
    level: int
    seed: int
    number: int

    @property
    def id(self) -> str:
        return f"{self.kind}{GENERATOR}-{self.split}-{self.form}-L{self.level}-s{self.seed}-{self.number}"

    def dice(self) -> Dice:
        return Dice(self.id)


def draws(
    kind: str, split: TaskSplit, levels: Sequence[int], seed: int, forms: Sequence[Form]
) -> Iterator[Draw]:
    """Without end, taking the levels and forms in turn. Raises BadTasks at once."""
    if split not in get_args(TaskSplit):
        raise BadTasks(f"split should be train or test; got {split!r}")
    turns = list(itertools.product(parse_forms(forms), parse_levels(levels)))
    return (
        Draw(kind, split, form, level, seed, number) for number in itertools.count() for form, level in turns
    )


def parse_levels(levels: object) -> list[int]:
    """The levels named by 3, "1,2", "2-4", "1..5", [1, 2] or "all"."""
    spans = {f"{a}{to}{b}": range(a, b + 1) for a in LEVELS for b in LEVELS[a - 1 :] for to in ("-", "..")}
    known = {"all": LEVELS, **{str(level): (level,) for level in LEVELS}, **spans}
    if not (names := [name.removeprefix("l") for name in _words(levels)]) or not known.keys() >= {*names}:
        raise BadTasks(f"level should be all, or any of 1 to 5, such as 1,2 or 3-5; got {levels!r}")
    return list(dict.fromkeys(level for name in names for level in known[name]))


def parse_forms(forms: object) -> list[Form]:
    known: dict[str, Sequence[Form]] = {"all": FORMS, **{form: (form,) for form in FORMS}}
    if not (names := _words(forms)) or not known.keys() >= {*names}:
        raise BadTasks(f"form should be all, or any of {', '.join(FORMS)}; got {forms!r}")
    return list(dict.fromkeys(form for name in names for form in known[name]))


def _words(given: object) -> list[str]:
    typed = (
        " ".join(map(str, given))
        if isinstance(given, Iterable) and not isinstance(given, str)
        else str(given)
    )
    return typed.replace(",", " ").lower().split()
