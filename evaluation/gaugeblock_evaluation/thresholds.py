"""Judging stored shapes by another threshold, with the scorer's own rule and no rebuild."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from gaugeblock.kinds.shape.feedback import verdict
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.stored import Row

KIND = "shape"
_OTHERWISE = {
    "part": "a part passes by its features: score it again with --tolerance",
    "design": "a design passes by its requirements",
    "cad": "a plate passes by its spec",
    "roundtrip": "a round trip passes only if it is exact",
}


def rejudged(row: Row, threshold: float, path: Path) -> Row:
    """As `gaugeblock score --threshold` would have written it. `threshold` is over 0. Raises BadFile."""
    if row.kind != KIND:
        return row
    changed: dict[str, Any] = {"threshold": threshold}
    if row.status == "scored" and row.checks:
        try:
            changed |= verdict(iou := row.metrics["iou"], row.measured or {}, threshold)
        except (KeyError, TypeError):
            raise BadFile(f"{path} lacks the `metrics` or `measured` that --threshold judges by") from None
        if row.reward != iou:  # it is binary
            changed["reward"] = float(changed["outcome"] == "pass")
    return row.with_columns(changed)


def require_a_use(kinds: Collection[str]) -> None:
    """Raises BadFile."""
    if KIND not in kinds:
        raise BadFile(
            f"--threshold is the IoU at which a shape passes, and these hold no shapes; {_why(kinds)}"
        )


def note(threshold: float, kinds: Collection[str]) -> str:
    others = f" The other kinds stand as they were scored; {_why(kinds)}." * (len(kinds) > 1)
    return f"Shapes were judged again at threshold {threshold:g}, from their stored measurements.{others}"


def _why(kinds: Collection[str]) -> str:
    return "; ".join(_OTHERWISE.get(kind, f"{kind} has no threshold") for kind in kinds if kind != KIND)
