import pytest

from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.revisions import revision_a
from gaugeblock.tasks.sampler import spec_by_id
from gaugeblock_evaluation.mistakes import mistake
from gaugeblock_evaluation.stored import Row
from tests.support.samples import RIGHT, TOO_THICK

BLANK = "result = cq.Workplane().box(80, 60, 6)"
TOP = f'{BLANK}.faces(">Z").workplane()'
SHORTENED = spec_by_id("gen-0208")
REVISION_A = reference_program(revision_a(SHORTENED))


def drilled(*points):
    return f"{TOP}.pushPoints({list(points)}).hole(6.5)"


def pitched(x, y):
    return RIGHT.replace("rect(60, 40", f"rect({x}, {y}")


CASES = [
    ("cut off", "```python\nresult = cq.Work", {}),
    ("cut off", "result = cq.Workplane(", {"finish_reason": "length"}),
    ("degenerate loop", "```python\n" + "result = result.hole(6)\n" * 50, {}),
    ("syntax error", "result = cq.Workplane(", {"finish_reason": "stop"}),
    ("geometry kernel failure", f"{BLANK}.edges().fillet(50)", {}),
    ("CadQuery API error", f"{TOP}.holes(4)", {}),
    ("CadQuery API error", "result = cq.Workplane().hole(3)", {}),
    ("Python error in model code", "result = plate", {}),
    ("no part produced", "plate = 1", {}),
    ("change order ignored", REVISION_A, {"spec_id": SHORTENED.id, "tier": "L4"}),
    (
        "change not propagated to pitch",
        REVISION_A.replace("box(49.5", "box(43").replace("hole(7.5", "hole(8.5"),
        {"spec_id": SHORTENED.id, "tier": "L4"},
    ),
    ("holes stacked at one point", f"{TOP}.hole(6.5).translate((0, 0, 0)).hole(6.5)", {}),
    ("holes stacked at one point", f"{TOP}\nfor _ in range(4):\n    result = result.hole(6.5)", {}),
    ("holes stacked at one point", RIGHT.replace(".vertices()", ""), {}),
    ("holes drilled along the wrong axis", f'{BLANK}.faces(">X").workplane().hole(3)', {}),
    ("no holes", BLANK, {}),
    ("pattern anchored at a corner", drilled((0, 0), (60, 0), (0, 40), (60, 40)), {}),
    ("pattern anchored at a corner", drilled((0, 20), (0, -20)), {}),
    ("margin applied twice", pitched(40, 20), {}),
    ("margin applied twice", pitched(60, 20), {}),
    ("X and Y swapped", pitched(40, 60).replace("80, 60", "60, 80"), {}),
    ("pitch read as coordinates", pitched(120, 80).replace("80, 60", "160, 120"), {}),
    ("some holes right, some wrong", drilled((30, 20), (5, 5)), {}),
    ("one axis misplaced", pitched(50, 40), {}),
    ("holes misplaced (other)", pitched(50, 30), {}),
    ("gate: simple_through_holes", RIGHT.replace("6.5", "6.5, 2"), {}),
    ("wrong plate size", TOO_THICK, {}),
    ("off Z datum", f"{RIGHT}.translate((0, 0, 3))", {}),
    ("wrong hole diameter", RIGHT.replace("6.5", "8"), {}),
    ("wrong hole count", drilled((30, 20), (-30, -20)), {}),
    ("extra features", f'{RIGHT}.faces(">Z").workplane().rect(4, 4).cutBlind(-1)', {"scorer": "0.5.0"}),
]


@pytest.mark.parametrize(("label", "reply", "columns"), CASES, ids=[case[0] for case in CASES])
def test_a_real_failure_gets_its_label(client, label, reply, columns):
    columns = {"spec_id": "plate-01", "scorer": "0.4.0", "completion": reply, **columns}
    result = client.score_cad(reply, columns["spec_id"], scorer=columns["scorer"])
    assert mistake(Row.model_validate(result.model_dump() | columns)) == label
