"""Asking for a drawing, on both queues."""

import pytest

from gaugeblock import CadSubmission
from gaugeblock.wire import Packer
from tests.support.drawings import BLUE, ORANGE, Drawing
from tests.support.parts import part
from tests.support.samples import RIGHT, TOO_THICK, cad, fresh, roundtrip
from tests.support.sampling import sized
from tests.support.shapes import CUBE, HALF, shape, unseen


def test_a_part_is_drawn_only_if_asked_and_scores_the_same(service):
    items = [fresh(TOO_THICK, reward="binary"), shape(unseen(HALF)), part(unseen(HALF), CUBE)]
    items = items[sized(2, 0) :]
    plain = service.batch(items)
    drawn = service.batch([item | {"drawing": True} for item in items])
    assert [result for result in plain + service.batch(items) if "drawing" in result] == []
    for without, result in zip(plain, drawn, strict=True):
        assert Drawing(result.pop("drawing")).colours == {BLUE, ORANGE}
        assert result | {"timing": None} == without | {"timing": None}


@pytest.mark.full
def test_a_drawing_is_cached_and_counted(client, embedded):
    before, answer = embedded.metric('drawings_total{outcome="drawn"}'), unseen(HALF)
    first, second = (client.score_shape(answer, {"code": CUBE}, drawing=True) for _ in range(2))
    assert (second.cached, second.drawing) == (True, first.drawing)
    assert embedded.metric('drawings_total{outcome="drawn"}') == before + 1


def test_what_has_no_part_has_no_drawing(embedded):
    unbuilt, text = embedded.batch([cad("1 / 0", drawing=True), roundtrip(drawing=True)])
    assert (unbuilt["reward"], "drawing" in unbuilt) == (0, False)
    assert text["detail"] == "drawing: unknown field"


def test_the_description_has_the_results_fields(embedded):
    schemas = embedded.http.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["Result"]["properties"].keys() > {"drawing", "reward"}


def test_a_released_service_is_not_sent_the_field():
    plain, drawn = (CadSubmission(completion=RIGHT, spec="plate-01", drawing=each) for each in (False, True))
    assert (b"drawing" in Packer().pack(plain).fields, b"drawing" in Packer().pack(drawn).fields) == (
        False,
        True,
    )
