"""Putting questions about a part to an inspector."""

import contextlib
import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from gaugeblock.kinds.design.requirement import Question, Reading
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

_ANSWERS = "gaugeblock_workers.design.answer"


@dataclass(frozen=True)
class Survey:
    touching: bool = False
    """Its solids may touch. Nothing was measured: ask again, and say whether to fuse them."""
    valid: bool = True
    readings: list[Reading] = field(default_factory=list)


_SURVEY = TypeAdapter(Survey)
_UNREAD = Reading(problem="the part is too broken to be measured")


def survey(
    part: bytes,
    questions: Sequence[Question],
    regions: Mapping[str, bytes],
    limits: Limits,
    jail: Jail,
    form: str = "code",
) -> Survey:
    """With a reading for each question. One that is asked twice is measured once. Raises NotBuilt."""
    keys = [json.dumps([each.measurement, each.arguments]) for each in questions]
    distinct = list(dict.fromkeys(keys))
    inspect = functools.partial(
        jail.inspect,
        b"".join([*regions.values(), part]),
        limits,
        _ANSWERS,
        _SURVEY,
        questions=list(map(json.loads, distinct)),
        deflection=min((each.deflection for each in questions if each.deflection is not None), default=None),
        regions={name: len(prepared) for name, prepared in regions.items()},
        form=form,
    )
    # Fusing is asked apart, since the kernel may hang on it, and the part can be measured without.
    if (found := inspect()).touching:
        with contextlib.suppress(NotBuilt):
            found = inspect(fuse=True)
    if found.touching:
        found = inspect(fuse=False)
    readings = dict(zip(distinct, found.readings, strict=False))
    return replace(found, readings=[readings.get(key, _UNREAD) for key in keys])
