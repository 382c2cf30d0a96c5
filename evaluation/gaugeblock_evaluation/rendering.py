"""The page, and stand-ins for results with no drawing. Every value goes through Jinja's escaping."""

import base64
import functools
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from gaugeblock import PlateSpec, __version__
from gaugeblock.kinds.plate.measured import Measured
from gaugeblock.text import printable
from gaugeblock_evaluation import gallery
from gaugeblock_evaluation.gallery import SHOWN_CHARACTERS
from gaugeblock_evaluation.report import Report, decimal, interval, percent
from gaugeblock_evaluation.summaries import FIGURES

LISTED_TASKS = 200
_WIDTH, _PLAN_HEIGHT, _SIDE_HEIGHT = 320, 210, 70


class _Span(NamedTuple):
    low: float
    size: float


def page(report: Report, tasks: int = LISTED_TASKS) -> str:
    """`tasks` is how many of the hardest to list for each kind."""

    def listed(kind: str) -> list[gallery.Listed]:
        hardest, room = report.tasks_of(kind)[:tasks], gallery.TASK_BYTES // max(len(report.tasks), 1)
        if not report.shelf:
            return [gallery.Listed(task, []) for task in hardest]
        return list(gallery.opened(hardest, report.models_of(kind), report.shelf, room))

    template = _templates().get_template("report.html")
    return template.render(report=report, figures=FIGURES, version=__version__, listed=listed)


def drawing(spec: PlateSpec, part: Measured | None, *, alone: bool = False) -> Markup:
    """The wanted plate, `alone` or over the measured bounding box and bores, from above and the front."""
    wanted = [_Span(-size / 2, size) for size in spec.dimensions[:3]]
    found = [_Span(*span) for span in zip(part.min, part.size, strict=True)] if part else wanted
    x, y, z = (_joined(*spans) for spans in zip(wanted, found, strict=True))
    scale = min(_WIDTH / x.size, _PLAN_HEIGHT / y.size, _SIDE_HEIGHT / z.size)
    left = (_WIDTH - scale * x.size) / 2
    plan_height, side_top = scale * y.size, scale * y.size + 26

    def across(mm: float) -> float:
        return round(left + scale * (mm - x.low), 2)

    def down(mm: float, view: _Span = y, top: float = 0) -> float:
        return round(top + scale * (view.low + view.size - mm), 2)

    def boxes(spans: list[_Span]) -> list[dict[str, float]]:
        return [
            {
                "x": across(spans[0].low),
                "y": down(span.low + span.size, view, top),
                "width": round(scale * spans[0].size, 2),
                "height": round(scale * span.size, 2),
            }
            for span, view, top in ((spans[1], y, 0), (spans[2], z, side_top))
        ]

    def circle(centre_x: float, centre_y: float, diameter: float) -> dict[str, float]:
        return {"cx": across(centre_x), "cy": down(centre_y), "r": round(scale * diameter / 2, 2)}

    return Markup(
        _templates()
        .get_template("drawing.svg")
        .render(
            spec=spec,
            part=part,
            alone=alone,
            width=_WIDTH,
            plan_height=round(plan_height),
            legend_top=round(side_top + scale * z.size + 22),
            wanted_boxes=boxes(wanted),
            wanted_holes=[circle(*centre, spec.hole_diameter) for centre in spec.hole_centres],
            found_boxes=boxes(found) if part else [],
            found_holes=[circle(bore.x, bore.y, bore.diameter) for bore in part.bores] if part else [],
        )
    )


def notice(words: str) -> str:
    """An SVG that only says why there is no drawing."""
    return _templates().get_template("notice.svg").render(words=words)


def _data_uri(svg: str) -> str:
    """A results file may come from anyone. As an image, its SVG can run no script and fetch nothing."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _joined(*spans: _Span) -> _Span:
    low = min(span.low for span in spans)
    return _Span(low, max(span.low + span.size for span in spans) - low)


def _listing(text: str) -> str:
    """Keeps lines and indentation, and drops what could hide or reorder them."""
    lines = text[:SHOWN_CHARACTERS].expandtabs(4).split("\n")
    rest = [f"... and {len(text) - SHOWN_CHARACTERS:,} more characters"] * (len(text) > SHOWN_CHARACTERS)
    return "\n".join([printable(line, len(line)) for line in lines] + rest)


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gaugeblock_evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "decimal": decimal,
        "interval": interval,
        "listing": _listing,
        "data_uri": _data_uri,
        "mm": "{:.6g}".format,
    }
    environment.globals |= {
        "drawing": drawing,
        "written": gallery.written,
        "wanted": gallery.wanted,
        "portrait": gallery.portrait,
    }
    return environment
