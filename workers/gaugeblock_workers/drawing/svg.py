"""SVG elements, and the colours and strokes of a drawing."""

from html import escape
from typing import NamedTuple

from gaugeblock_workers.drawing.scene import Role

INK, SOFT, RULE, PAPER, FLAT = "#1d2939", "#667085", "#d0d5dd", "#fff", "#f2f4f7"
TONES = ("#aab3c2", "#b6becb", "#c2c9d4", "#ced4dd", "#dadfe6", "#e6e9ee", FLAT)
VISIBLE = {"stroke": INK, "stroke_width": 1.4}
HIDDEN = {"stroke": SOFT, "stroke_width": 0.9, "stroke_dasharray": "5 3", "stroke_linecap": "butt"}
TANGENT = {"stroke": "#98a2b3", "stroke_width": 0.7}


class Style(NamedTuple):
    colour: str
    width: float
    fill: dict[str, object]


def _tinted(colour: str, width: float, opacity: float) -> Style:
    return Style(colour, width, {"fill": colour, "fill_opacity": opacity})


# The first three are Okabe and Ito's colours for colour-blind readers. Missing is hatched, lies under stray
# and is wider, so that both show where a hole is a hair too large.
STYLES: dict[Role, Style] = {
    "region": _tinted("#009e73", 1.1, 0.1),
    "missing": Style("#0072b2", 2.8, {"fill": "url(#gaugeblock-hatch)"}),
    "stray": _tinted("#e69f00", 1.6, 0.36),
    "failed": _tinted("#a3195b", 2.2, 0.3),
}


def hatch() -> str:
    colour = STYLES["missing"].colour
    tint = element("rect", width=6, height=6, fill=colour, fill_opacity=0.1)
    strokes = path("M-1 1l2-2M0 6l6-6M5 7l2-2", stroke=colour, stroke_width=0.6)
    return element(
        "pattern", tint, strokes, id="gaugeblock-hatch", width=6, height=6, patternUnits="userSpaceOnUse"
    )


def element(name: str, *children: str, **attributes: object) -> str:
    """`children` are markup. An underscore in an attribute's name is a hyphen, or at its end is nothing."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"' for key, value in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def path(data: str, **attributes: object) -> str:
    return element("path", **attributes, d=data) + "\n" if data else ""


def text(words: str, x: float, y: float, fill: str = INK, **attributes: object) -> str:
    shown = "".join(character if character.isprintable() else " " for character in words)
    return element("text", escape(shown), x=x, y=y, fill=fill, **attributes) + "\n"


def width_of(words: str) -> float:
    """With room for a wide font, since the reader's is not known."""
    return sum(4.8 if character in " .,:;'fijlrtI" else 9.4 for character in words)


def shortened(words: str, most: int) -> str:
    return words if len(words) <= most else f"{words[: most - 1]}…"


def _value(value: object) -> str:
    return f"{round(value, 2) + 0.0:g}" if isinstance(value, float) else escape(str(value))
