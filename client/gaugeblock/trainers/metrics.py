"""What the hooks give a trainer to log."""

from gaugeblock.kinds import registry
from gaugeblock.results import Result

_NAMES = sorted({name for kind in registry.KINDS.values() for name in kind.feedback.unbuilt_metrics})


def own_metrics(result: Result) -> dict[str, float]:
    return {**result.metrics, "masked": float(result.status != "scored")}


def uniform_metrics(result: Result) -> dict[str, float]:
    """The same names for every result, since trainers take a batch's names from its first sample.

    Another kind's metrics are 0, so a mean over mixed kinds is to be divided by that of `kind_*`.
    """
    return {
        **{name: result.metrics.get(name, 0.0) for name in _NAMES},
        **{f"kind_{name}": float(name == result.kind) for name in registry.KINDS},
        "masked": float(result.status != "scored"),
    }
