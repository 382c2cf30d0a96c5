"""The columns of an answers file, and how each is read from a cell."""

import typing
from collections.abc import Iterator, Sequence

from gaugeblock.kinds import registry
from gaugeblock_evaluation.tables import cells


def _parts(annotation: object) -> Iterator[object]:
    yield typing.get_origin(annotation) or annotation
    for argument in typing.get_args(annotation):
        yield from _parts(argument)


def _reader(annotation: object, is_reply: bool) -> cells.Reader:
    parts = list(_parts(annotation))
    if is_reply:
        return cells.reply if Sequence in parts else cells.bare_reply
    if annotation is str:
        return cells.verbatim
    if parts[0] is typing.Literal:
        return cells.word
    if annotation is bool:
        return cells.truth
    return cells.number if float in parts else cells.nested


COLUMNS: dict[str, cells.Reader] = {
    "completion": cells.reply,
    **{
        name: _reader(field.annotation, name in kind.replies)
        for kind in registry.KINDS.values()
        for name, field in kind.submission.model_fields.items()
    },
    **{alias: cells.word for kind in registry.KINDS.values() for alias in kind.aliases},
    **dict.fromkeys(("id", "task_id", "model", "label", "drawing"), cells.trimmed),
    **dict.fromkeys(("tier", "level", "finish_reason"), cells.word),
    "turn_outcomes": cells.nested,
    "api_error": cells.message_or_false,
    "baseline": cells.truth,
}
