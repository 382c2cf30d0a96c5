"""What stands between one plain program and everything that outlives it."""

import builtins
import functools
import re
import sys
import types
from typing import Any, NoReturn

from gaugeblock_workers.kernel.errors import is_out_of_memory
from gaugeblock_workers.kernel.plain import vocabulary
from gaugeblock_workers.kernel.plain.screening import CAUGHT, READ, SHOWN, NotPlain

_BUILTINS = {name: getattr(builtins, name) for name in vocabulary.BUILTINS}
# An address would tell of earlier answers, and a stand-in's name would differ from a fresh fork's.
_GIVEAWAY = re.compile(r" at 0x|StandIn")
_NOTHING = frozenset[str]()


class Guard:
    """For one run. Once it has `given_up`, nothing that the program made counts, even if it ran on."""

    def __init__(self) -> None:
        self.given_up = False
        self.ran_short = False
        """Of memory or stack."""
        self._stand_ins: dict[object, object] = {}
        checks = {READ: self._read, SHOWN: self._shown, CAUGHT: self._caught}
        text = _CallableStandIn(self, str, self._text)
        self.builtins = {**_BUILTINS, **checks, "str": text, "__import__": self._import}

    def stand_in(self, real: Any) -> Any:
        """Disposable, so whatever CadQuery can be made to store on it is gone with the run."""
        if isinstance(real, float | types.BuiltinFunctionType):
            return real
        if not isinstance(real, type | types.ModuleType):
            return _CallableStandIn(self, None, real)
        if real not in self._stand_ins:
            is_class = isinstance(real, type)
            self._stand_ins[real] = (
                _CallableStandIn(self, real, real) if is_class else _ModuleStandIn(self, real)
            )
        return self._stand_ins[real]

    def give_up(self) -> NoReturn:
        self.given_up = True
        raise NotPlain

    def check_error(self, error: BaseException | None) -> None:
        """Gives up on one that a fresh fork might not have met."""
        while error is not None:  # an `except` clause that fails hides what it was to catch
            self.ran_short |= isinstance(error, RecursionError) or is_out_of_memory(error)
            if self.ran_short or isinstance(error, NotPlain):
                self.give_up()
            was, self.given_up = self.given_up, True  # and stays so if it cannot be shown
            if "StandIn" in str(error):
                self.give_up()
            self.given_up, error = was, error.__context__

    def _read(self, owner: object, name: str) -> object:
        names = (
            owner._names if isinstance(owner, _StandIn) else vocabulary.ATTRIBUTES.get(type(owner), _NOTHING)
        )
        if name not in names:
            self.give_up()
        return owner

    def _shown(self, value: object) -> object:
        if type(value) not in (int, float, str, bool):
            was, self.given_up = self.given_up, True  # and stays so if it cannot be shown
            if _GIVEAWAY.search(f"{value!r} {value!s}"):
                self.give_up()
            self.given_up = was
        return value

    def _caught(self) -> None:
        self.check_error(sys.exception())

    def _text(self, *values: object, **options: object) -> str:
        if options or len(values) > 1:
            self.give_up()
        was, self.given_up = self.given_up, True
        text = str(*map(self._shown, values))
        self.given_up = was
        return text

    def _import(self, name: str, *_: object) -> object:
        return self.stand_in(vocabulary.MODULES[name])


class _StandIn:
    _guard: Guard
    _real: Any
    _names: frozenset[str]

    def _stand_for(self, guard: Guard, real: object) -> None:
        self._guard, self._real = guard, real
        self._names = vocabulary.MEMBERS.get(real, _NOTHING)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return sorted(self._names)
        if name not in self._names:
            self._guard.give_up()
        return self._guard.stand_in(getattr(self._real, name))

    # Equal methods have separate stand-ins, and some methods cannot be hashed.
    def __eq__(self, other: object) -> bool:
        if isinstance(other, _StandIn) and other is not self:
            self._guard.give_up()
        return True if other is self else NotImplemented

    def __hash__(self) -> int:
        self._guard.give_up()

    def __repr__(self) -> str:
        return "StandIn"


class _ModuleStandIn(_StandIn):
    def __init__(self, guard: Guard, module: object) -> None:
        self._stand_for(guard, module)


class _CallableStandIn(_StandIn, functools.partial[Any]):
    """A partial, since that calls with no frame of its own, and so leaves a traceback as it would be."""

    def __new__(cls, guard: Guard, real: object, call: Any) -> "_CallableStandIn":
        self = super().__new__(cls, call)
        self._stand_for(guard, real)
        return self

    def __instancecheck__(self, instance: object) -> bool:
        if not isinstance(self._real, type):
            self._guard.give_up()
        return isinstance(instance, self._real)
