"""A design task in words. The test split has wordings that training never sees."""

from collections.abc import Sequence

from gaugeblock.tasks.cad_tasks import Form, TaskSplit
from gaugeblock.tasks.designs.needs import Need, stated

_TERMS = (
    "It must be one valid solid. A hole is a full, clear cylinder: a through hole is open at both ends, "
    "with free space at least a radius long beyond each, and a blind one is closed, or narrows, at one end. "
    "Places and sizes are held to 0.1, but limits are exact."
)
# Each has a frame, and a line for each requirement.
WORDINGS: dict[TaskSplit, dict[str, tuple[str, str]]] = {
    "train": {
        "list": (
            "Design {purpose}. Any shape will do if it meets these requirements:\n\n{lines}\n\n{terms}",
            "{number}. {name}: {words}",
        ),
        "table": (
            "We need {purpose}. The shape is yours to choose.\n\n| Item | Requirement |\n|---|---|\n"
            "{lines}\n\n{terms}",
            "| {name} | {words} |",
        ),
    },
    "test": {
        "tender": (
            "INVITATION TO TENDER for {purpose}.\n{terms}\n"
            "A bid is accepted if its model passes each clause.\n\n{lines}",
            "Clause {number} ({name}). {words}",
        ),
        "message": (
            "Have you time to sketch out {purpose}? I don't mind how it looks.\n\n{lines}\n\n"
            "As usual: {terms}",
            "About the {name}. {words}",
        ),
    },
}
_GIVEN: dict[TaskSplit, dict[Form, str]] = {
    "train": {
        "edit": (
            "Change order: {span} goes from {old} to {new}, and the requirements above are the new ones. "
            "Rework this program, which met the old ones."
        ),
        "repair": (
            "This program was tried. Inspection report: the holes for the {holes} have a diameter of "
            "{old}, and should have {new}. Mend it."
        ),
    },
    "test": {
        "edit": (
            "We built the last version with {old} for {span}. Now it is {new}, as above. Here is the old "
            "model to start from."
        ),
        "repair": (
            "A first attempt, below, was turned down because the holes for the {holes} came out at "
            "diameter {old} instead of {new}. Send a corrected one."
        ),
    },
}


def brief(wording: tuple[str, str], purpose: str, needs: Sequence[Need]) -> str:
    frame, line = wording
    names = (need.get("name") or need["check"].replace("_", " ") for need in needs)
    lines = (
        line.format(number=at, name=name, words=stated(need))
        for at, (name, need) in enumerate(zip(names, needs, strict=True), 1)
    )
    return frame.format(purpose=purpose, lines="\n".join(lines), terms=_TERMS)


def given(split: TaskSplit, form: Form, program: str, **facts: str) -> str:
    return f"{_GIVEN[split][form].format(**facts)}\n\n```python\n{program}```"
