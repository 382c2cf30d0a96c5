"""CadQuery's mutable default arguments, which every program in a process shares."""

import inspect
from collections.abc import Iterator
from typing import Any

import cadquery as cq

from gaugeblock_workers.kernel.plain import vocabulary


class SharedDefaults:
    """No plain program should be able to change one. This is the second line, in case one can."""

    def __init__(self) -> None:
        classes = {base for each in vocabulary.ATTRIBUTES for base in each.__mro__}
        members = (member for each in classes for member in vars(each).values())
        self.values = [value for member in members for value in _mutable_defaults(member)]
        self._first = self._states()

    def are_intact(self) -> bool:
        return self._states() == self._first

    def _states(self) -> list[object]:
        return [len(each) if isinstance(each, list) else each.toTuple() for each in self.values]


def _mutable_defaults(member: Any) -> Iterator[Any]:
    member = getattr(member, "__func__", member)
    for function in member.values() if isinstance(member, dict) else [member]:  # a multimethod is a dict
        if inspect.isfunction(function):
            for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
                values = default if isinstance(default, tuple) else (default,)
                yield from (each for each in values if isinstance(each, list | cq.Vector | cq.Location))
