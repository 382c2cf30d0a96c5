"""An answer as it is kept, and as it is shown."""

import json
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from gaugeblock import Reference, Result, wire
from gaugeblock.fields import BaseSubmission
from gaugeblock.kinds import registry
from gaugeblock.replies import extract_code, reply_text
from gaugeblock.text import printable
from gaugeblock_service.page.history import outcome_of
from gaugeblock_service.page.shelves import Answer, Entry

MOST_REPLY_CHARACTERS = 200_000
_UNSHOWN = ("kind", "id", "metadata", "drawing")


class Seen(NamedTuple):
    at: float
    submission: BaseSubmission | None
    result: Result


def record_name(key: str) -> str:
    return f"answer:{key}"


def to_keep(seen: Seen, most_bytes: int) -> Answer | None:
    """One answer may take half of a shelf. Past that it loses its references, and then its place."""
    result, key = seen.result, secrets.token_hex(8)
    fields, references, cut = _fields(seen.submission) if seen.submission else ({}, {}, False)
    sizes = {name: len(reference.text) for name, reference in references.items()}
    lost = "its reply is too long to keep whole" if cut else ""
    record = {"result": result.model_dump(), "submission": json.loads(wire.encode(fields))}
    text = json.dumps({**record, "references": list(references), "lost": lost})
    if references and (cut or len(text) + sum(sizes.values()) > most_bytes // 2):
        references, sizes = {}, {}
        lost = lost or "its reference is too large to keep (recent_mb sets the limit)"
        text = json.dumps({**record, "references": [], "lost": lost})
    if len(text) > most_bytes // 2:
        return None
    entry = Entry(
        key=key,
        at=seen.at,
        kind=result.kind or "",
        outcome=outcome_of(result),
        reward=result.reward,
        id=result.id and printable(result.id, 80),
        detail=printable(result.detail, 160),
        sizes={record_name(key): len(text), **sizes},
    )
    parts = {name: {reference.form: reference.text} for name, reference in references.items()}
    return Answer(entry, {record_name(key): text, **parts})


def _fields(submission: BaseSubmission) -> tuple[dict[str, Any], dict[str, Reference], bool]:
    """With plain text for replies and names for references; those references; and whether text was cut."""
    kind, references, cut = registry.named(submission.kind), dict[str, Reference](), False

    def name(reference: object) -> str:
        references[given := f"reference:{cast(Reference, reference).digest}"] = cast(Reference, reference)
        return given

    fields = kind.map_references({**submission.given(), "id": None, "metadata": None}, name)
    for field in kind.replies:
        if fields.get(field):
            text, half = reply_text(fields[field], kind.extraction(fields)), MOST_REPLY_CHARACTERS // 2
            if (left_out := len(text) - MOST_REPLY_CHARACTERS) > 0:
                text, cut = f"{text[:half]}\n[{left_out:,} characters are left out]\n{text[-half:]}", True
            fields[field] = text
    return fields, references, cut


def why_undrawable(record: Mapping[str, Any]) -> str:
    """Empty if scoring it again could give a drawing."""
    result, kind = record["result"], registry.find(record["result"]["kind"])
    if not kind or not kind.drawable or not (result["checks"] or result["metrics"].get("built")):
        return "no part was built"
    return str(record["lost"])


def to_show(record: Mapping[str, Any]) -> dict[str, Any]:
    fields, kind = record["submission"], registry.find(record["result"]["kind"])
    texts = {name: fields[name] for name in (kind.replies if kind else ()) if fields.get(name) is not None}
    program = None
    if kind and "completion" in texts:
        program = extract_code(texts["completion"], kind.extraction(fields), fields.get("variable")).code
    return {
        "result": record["result"],
        "program": program,
        "texts": {**({"original": fields["original"]} if "original" in fields else {}), **texts},
        "task": {
            name: _without_nulls(value)
            for name, value in fields.items()
            if name not in (*_UNSHOWN, *texts, "original") and value is not None
        },
        "undrawable": why_undrawable(record),
    }


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {name: _without_nulls(each) for name, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
