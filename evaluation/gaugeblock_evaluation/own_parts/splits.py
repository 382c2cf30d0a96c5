"""Holding parts out by a hash of their reference, so that copies stay together and new files move nothing."""

import hashlib
import re
from collections.abc import Sequence

from gaugeblock import Reference
from gaugeblock.tasks.cad_tasks import TaskSplit
from gaugeblock.tasks.files import BadTasks
from gaugeblock_evaluation.own_parts.drafts import Draft

# What differs between two saves of one part: dates, names, comments and line ends.
_INCIDENTAL = {
    "step": re.compile(rb"\A.*?\bENDSEC\s*;|'[^']*'|/\*.*?\*/|\s+", re.DOTALL),
    "code": re.compile(rb"""("[^"\n]*"|'[^'\n]*')|#[^\n]*|\s+"""),
    "stl": re.compile(rb"(?:end)?solid[^\n]*|\s+"),
}
_STL_HEADER, _STL_COUNT, _STL_FACET = 80, 4, 50


def splits_of(drafts: Sequence[Draft], test_share: float) -> dict[str, TaskSplit]:
    """By the place of each draft. One that names its split takes its copies along. Raises BadTasks."""
    hashes = [_hash(draft.reference) for draft in drafts]
    named: dict[bytes, Draft] = {}
    for draft, key in zip(drafts, hashes, strict=True):
        if draft.split and (other := named.setdefault(key, draft)).split != draft.split:
            raise BadTasks(f"{other.place} and {draft.place} put the same reference in both train and test")

    def split(key: bytes) -> TaskSplit:
        chosen = named[key].split if key in named else None
        return chosen or ("test" if int.from_bytes(key[:4]) / 2**32 < test_share else "train")

    return {draft.place: split(key) for draft, key in zip(drafts, hashes, strict=True)}


def _hash(reference: Reference) -> bytes:
    content = reference.content()
    facets = int.from_bytes(content[_STL_HEADER : _STL_HEADER + _STL_COUNT], "little")
    if reference.form == "stl" and len(content) == _STL_HEADER + _STL_COUNT + facets * _STL_FACET:
        return hashlib.sha256(content[_STL_HEADER:]).digest()
    kept = rb"\1" if reference.form == "code" else b""
    return hashlib.sha256(_INCIDENTAL[reference.form].sub(kept, content)).digest()
