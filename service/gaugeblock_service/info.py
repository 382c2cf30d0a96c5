"""What a scorer says about itself."""

from typing import Any

from gaugeblock import __version__, limits
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.metrics import RELEASED_LANE_NAMES
from gaugeblock_service.queues.base import Usage
from gaugeblock_workers.jobs import LANES
from gaugeblock_workers.kinds import SCORERS
from gaugeblock_workers.sandbox.channel import MAX_REPLY_BYTES
from gaugeblock_workers.sandbox.reuse import MOST_ANSWERS
from gaugeblock_workers.spot_checks import DISAGREEMENTS

# Named one by one, so that no secret can slip in.
_SHOWN_SETTINGS = {
    *("exec_timeout", "measure_timeout", "mem_mb", "max_queued", "max_wait", "max_batch", "max_body_mb"),
    *("body_timeout", "cache", "cache_size", "cache_ttl", "draw_timeout", "diagnose"),
    *("abandon_after", "job_ttl", "job_storage_mb"),
}
_SHARED = (
    f"up to {MOST_ANSWERS} plain programs of one caller run one after another in one jailed process, under "
    "a guard; any other program, and every reference, gets a fresh process"
)


def describe(dispatcher: Dispatcher) -> dict[str, Any]:
    health = dispatcher.health()
    slots, weights = health.slots_for("program"), dispatcher.settings.weights

    def version(name: str) -> str | None:
        return ", ".join(sorted({slot.versions[name] for slot in slots if name in slot.versions})) or None

    return {
        "versions": {
            "service": __version__,
            "scorers": SCORERS,
            **{name: version(name) for name in ("cadquery", "build123d", "kernel", "manifold", "allocator")},
        },
        "ready": not health.trouble(*LANES),
        "queue": dispatcher.queue.name,
        "queues": {
            lane: {"jobs": health.depth[lane], "slots": len(health.slots_for(lane))} for lane in LANES
        },
        "queued": {name: health.depth[lane] for lane, name in RELEASED_LANE_NAMES.items()},
        "callers": {
            name: {"weight": weights.get(name, 1.0), **health.callers.get(name, Usage())._asdict()}
            for name in sorted({*dispatcher.settings.callers.values(), *health.callers})
        },
        "slots": len(slots),
        "roundtrip_slots": len(health.slots_for("text")),
        "sandbox": {
            name: all(slot.layers[name] for slot in slots) for one in slots[:1] for name in one.layers
        },
        "reuse": {
            "slots": sum(slot.reuse for slot in slots),
            "shared": _SHARED
            if any(slot.reuse for slot in slots)
            else "nothing: each program gets a fresh process",
            "disagreements": health.events.get(DISAGREEMENTS, 0),
        },
        "limits": {
            **dispatcher.settings.model_dump(include=_SHOWN_SETTINGS),
            "model_text_bytes": limits.MAX_MODEL_TEXT_BYTES,
            "original_bytes": limits.MAX_ORIGINAL_BYTES,
            "reference_bytes": limits.MAX_REFERENCE_BYTES,
            "metadata_bytes": limits.MAX_METADATA_BYTES,
            "drawing_bytes": limits.MAX_DRAWING_BYTES,
            "brep_bytes": MAX_REPLY_BYTES,
        },
    }
