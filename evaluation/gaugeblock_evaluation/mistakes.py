"""One label for each failed answer: the first that fits. Labels explain a score and never move it."""

from collections import Counter

from gaugeblock_evaluation.stored import Row

CUT_OFF = "cut off"

_BY_OUTCOME = {
    "timeout": "timeout",
    "syntax_error": "syntax error",
    "no_code": "no part produced",
    "no_solid": "no part produced",
}
_BY_CAUSE = {
    "kernel": "geometry kernel failure",
    "cadquery": "CadQuery API error",
    "build123d": "build123d API error",
    "python": "Python error in model code",
    "invalid_solid": "invalid solid",
}


def mistake(row: Row) -> str:
    if _hit_token_cap(row):
        return "degenerate loop" if _loops(row.reply) else CUT_OFF
    if not row.drawable and not row.checks:
        return (row.outcome or "").replace("_", " ")
    if not row.checks:
        return _BY_CAUSE.get(row.cause or "") or _BY_OUTCOME.get(row.outcome or "", "build failed")
    return row.feedback.mistake(row)


def _hit_token_cap(row: Row) -> bool:
    if row.finish_reason:
        return row.finish_reason.lower() in ("length", "max_tokens")
    return row.cause == "cut_off"


def _loops(reply: str) -> bool:
    if len(tail := reply[-1500:]) < 200:
        return False
    lines = Counter(line.strip() for line in tail.splitlines())
    return (
        sum(map(str.isspace, tail)) >= 0.8 * len(tail)
        or any(len(line) >= 6 and count >= 6 for line, count in lines.items())
        or tail.count(tail[-24:]) >= 6
    )
