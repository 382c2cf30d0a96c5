"""The page's paths, for the gate. None holds a parameter, so each is safe to log."""

from pathlib import Path

_STATIC = Path(__file__).with_name("static")

FILES = {
    "/": _STATIC / "index.html",
    **{f"/page/{file.name}": file for file in _STATIC.iterdir() if file.suffix in (".css", ".js", ".svg")},
}
LIVE, ANSWERS, ANSWER, DRAWING = "/page/live", "/page/answers", "/page/answer", "/page/drawing"
SPECS, REQUIREMENTS, SCORE = "/page/specs", "/page/requirements", "/page/score"

OPEN = set(FILES)
"""The same for everyone, and needed to ask for a token."""
QUIET = OPEN | {LIVE, ANSWERS}
ALL = QUIET | {ANSWER, DRAWING, SPECS, REQUIREMENTS, SCORE}
