"""A part in words. The test split has wordings that training never sees."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gaugeblock.tasks.cad_tasks import TaskSplit
from gaugeblock.tasks.dice import n
from gaugeblock.tasks.parts.placed import Placed
from gaugeblock.tasks.parts.recipes import Recipe
from gaugeblock.tasks.parts.rules import Rule, tag
from gaugeblock.tasks.parts.sites import Sizes


class Entry(NamedTuple):
    tag: str
    shape: str
    site: str
    sizes: Sizes
    place: str
    """Of its centre. Empty for a fillet or chamfer."""


def entry(index: int, rule: Rule, placed: Placed[Any], *, ties_only: bool = False) -> Entry:
    ways = rule.derivations(placed.site)
    sizes = {
        rule.feature.spoken(ways[size].name if size in ways else size): value
        for size, value in rule.stated.items()
        if not ties_only or (size in ways and ways[size].ties)
    }
    return Entry(
        tag(index), placed.feature.words(placed), rule.site, sizes, " and ".join(map(str, rule.anchors))
    )


def entries(recipe: Recipe, *, ties_only: bool = False) -> list[Entry]:
    both = zip(recipe.rules, recipe.placed, strict=True)
    return [entry(index, rule, placed, ties_only=ties_only) for index, (rule, placed) in enumerate(both)]


def listed(sizes: Sizes, each: str = "{name} {value}", between: str = ", ") -> str:
    return between.join(each.format(name=name, value=n(value)) for name, value in sizes.items())


def line(each: Entry) -> str:
    parts = (
        f"{each.tag}, on {each.site}: {each.shape}",
        listed(each.sizes),
        each.place and f"centre {each.place}",
    )
    return ". ".join(part[0].upper() + part[1:] for part in parts if part) + "."


def _prose(body: str, sizes: Sizes, features: Sequence[Entry]) -> str:
    paragraphs = [
        f"On {each.site} there is {each.shape} ({each.tag}). "
        f"{listed(each.sizes, 'Its {name} is {value}.', ' ')}"
        + f" Its centre is {each.place}."
        * bool(each.place)
        for each in features
    ]
    start = f"Model this part. Its body is {body} {listed(sizes, 'The {name} is {value}.', ' ')}"
    return "\n\n".join(
        [start, *paragraphs, "It has no other features, and it must sit exactly where this says."]
    )


def _table(body: str, sizes: Sizes, features: Sequence[Entry]) -> str:
    rows = (
        f"| {each.tag} | {each.shape} | {each.site} | {listed(each.sizes, between='; ')} | "
        f"{each.place or '-'} |"
        for each in features
    )
    return "\n".join(
        [
            "Build the part in these tables, in the position given and with nothing added.\n\n"
            f"The body is {body}\n",
            f"| Body size | mm |\n|---|---|\n{listed(sizes, '| {name} | {value} |', chr(10))}\n",
            "| Feature | What | On | Sizes | Centre |\n|---|---|---|---|---|",
            *rows,
        ]
    )


def _notes(body: str, sizes: Sizes, features: Sequence[Entry]) -> str:
    notes = [f"The body is {body}", f"Body sizes: {listed(sizes)}.", *map(line, features)]
    notes.append("Add nothing else, and keep to these coordinates.")
    return "Drawing notes:\n" + "\n".join(f"{number}. {note}" for number, note in enumerate(notes, 1))


def _email(body: str, sizes: Sizes, features: Sequence[Entry]) -> str:
    asks = [
        f"We also need {each.shape}; call it {each.tag}. It goes on {each.site}"
        + f", centred {each.place}" * bool(each.place)
        + f". Use {listed(dict(reversed(list(each.sizes.items()))), '{value} for the {name}')}."
        for each in features
    ]
    start = (
        f"Could you draw something up for the shop? Start from {body} "
        f"Use {listed(sizes, '{value} for the {name}')}."
    )
    return "\n\n".join(
        [start, *asks, "That is everything. Please keep to this origin, as the model drops into an assembly."]
    )


def _route_card(body: str, sizes: Sizes, features: Sequence[Entry]) -> str:
    def block(heading: str, fields: Mapping[str, str], sizes: Sizes) -> str:
        return "\n".join(
            [
                heading,
                *(f"  {name}: {text}" for name, text in fields.items() if text),
                listed(sizes, "  {name} = {value}", "\n"),
            ]
        )

    steps = (
        block(f"[{each.tag}]", {"where": each.site, "centred": each.place, "make": each.shape}, each.sizes)
        for each in features
    )
    heading = (
        "ROUTE CARD. Model the finished piece in these coordinates. Whatever is not listed is left as it is."
    )
    return "\n\n".join([heading, block("[BODY]", {"make": body}, sizes), *steps])


Wording = Callable[[str, Sizes, Sequence[Entry]], str]
WORDINGS: dict[TaskSplit, dict[str, Wording]] = {
    "train": {"prose": _prose, "table": _table, "notes": _notes},
    "test": {"email": _email, "route card": _route_card},
}
