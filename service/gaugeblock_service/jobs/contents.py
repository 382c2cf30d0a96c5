"""A job's body and results as they are stored. Pure, and slow enough to be run off the event loop."""

import hashlib
import json
import secrets
from collections import defaultdict
from typing import Any

from gaugeblock import Result
from gaugeblock.kinds import registry
from gaugeblock.limits import KIB, MAX_DRAWING_BYTES
from gaugeblock.text import utf8
from gaugeblock_service.jobs.store import JOB_OVERHEAD, LeasedJob
from gaugeblock_workers.jobs import Lane
from gaugeblock_workers.kinds import JUDGES

_RESULT_BYTES, _CHECK_BYTES = 4 * KIB, 512
_COMPACT = (",", ":")


def new_job(caller: str, key: str | None, items: list[Any], references: dict[str, Any]) -> LeasedJob:
    """A key names its job, so a retry finds it with no index of keys to keep in step."""
    id = hashlib.sha256(utf8(f"{caller}\n{key}")).hexdigest()[:32] if key else secrets.token_hex(16)
    body = utf8(json.dumps([items, references], separators=_COMPACT, ensure_ascii=False))
    digest = hashlib.sha256(json.dumps([items, references], sort_keys=True).encode()).hexdigest()
    reserved = JOB_OVERHEAD + len(body) + sum(map(_likely_result_bytes, items))
    return LeasedJob(id, caller, digest, len(items), reserved, body)


def unpack(job: LeasedJob) -> tuple[list[Any], dict[str, Any]]:
    """Its items and references."""
    items, references = json.loads(job.body)
    return items, references


def unfinished(job: LeasedJob) -> dict[Lane | None, list[int]]:
    """The items without a result, by the queue that each needs. One of no known kind needs none."""
    finished = {json.loads(result)["index"] for result in job.results}
    lanes = defaultdict[Lane | None, list[int]](list)
    for index, item in enumerate(unpack(job)[0]):
        if index not in finished:
            kind = registry.find(item.get("kind")) if isinstance(item, dict) else None
            lanes[JUDGES[kind.name].job.lane if kind else None].append(index)
    return lanes


def indexed(index: int, result: Result) -> bytes:
    """Escaped, since a caller's labels may hold a lone surrogate."""
    return json.dumps({"index": index, **result.model_dump()}, separators=_COMPACT).encode()


def _likely_result_bytes(item: object) -> int:
    fields = item if isinstance(item, dict) else {}
    labels = len(json.dumps([fields.get("id"), fields.get("metadata")]))
    checks = len(listed) if isinstance(listed := fields.get("requirements"), list) else 0
    return _RESULT_BYTES + labels + checks * _CHECK_BYTES + MAX_DRAWING_BYTES * bool(fields.get("drawing"))
