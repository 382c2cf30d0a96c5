"""The figures that sum up round trips."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from gaugeblock.kinds.feedback import Feedback, Figure, Scored, StoredAnswer

UNBUILT_METRICS = dict.fromkeys(
    (
        *("exact", "compression", "similarity", "original_bytes", "code_bytes"),
        *("gzip_ratio", "beats_gzip", "deflate_ratio", "beats_deflate"),
    ),
    0.0,
)
_EXACT = ("compressed", "not_shorter")


def _exact(answer: Scored) -> bool:
    return answer.outcome in _EXACT


def _saving(ratio: str) -> Callable[[Scored], float | None]:
    return lambda answer: 1 - answer.metrics[ratio] if ratio in answer.metrics else None


def _if_exact(name: str) -> Callable[[Scored], float | None]:
    return lambda answer: _exact(answer) and answer.metrics.get(name)


class RoundtripFeedback(Feedback):
    title = "Round trips"
    note = "A saving is the share of the original's bytes, so a negative one is growth."
    unbuilt_metrics = UNBUILT_METRICS
    figures: ClassVar[Mapping[str, Figure]] = {
        "exact": Figure("Exact", _exact),
        "compression": Figure("Saved when exact", lambda answer: answer.reward if _exact(answer) else None),
        "gzip_compression": Figure("gzip saves", _saving("gzip_ratio")),
        "deflate_compression": Figure("DEFLATE saves", _saving("deflate_ratio")),
        "beats_gzip": Figure("Beats gzip", _if_exact("beats_gzip")),
        "beats_deflate": Figure("Beats DEFLATE", _if_exact("beats_deflate")),
    }

    def subject(self, answer: StoredAnswer) -> str:
        return str(answer.columns.get("original") or answer.columns.get("label") or "")

    def passes(self, outcome: str) -> bool:
        return outcome in _EXACT
