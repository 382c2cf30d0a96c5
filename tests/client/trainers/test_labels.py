"""Which submission a data set's label stands for."""

import pytest

from gaugeblock import InvalidSubmission, Result
from gaugeblock.trainers import verl
from gaugeblock.trainers.trl import make_reward
from tests.support.samples import RIGHT, SPEC, cad


@pytest.mark.parametrize(
    "plate", [{"spec": "plate-01"}, {"spec_id": "plate-01"}, {"kind": "cad", "spec": SPEC}, SPEC], ids=str
)
def test_a_gold_answer_beside_a_spec_is_no_bad_reference(embedded, plate):
    label = {**plate, "reference": "a gold answer"}
    options = {"url": embedded.url, "on_bad_reference": "skip"}
    assert verl.compute_score("any", RIGHT, label, **options)["score"] == 1
    assert make_reward(**options)(completions=[RIGHT], label=[label]) == [1]


def test_only_a_kind_that_takes_a_reference_can_have_a_bad_one(client):
    [result] = client.score_many([cad(reference="a gold answer")])
    assert (result.errors, result.bad_reference) == ([("reference", "unknown field")], False)
    assert Result.model_validate_json(result.model_dump_json()) == result
    assert result.model_dump()["errors"] == [{"field": "reference", "message": "unknown field"}]


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({"kind": "plate", "spec": "plate-01"}, "kind: should be one of"),
        ({"spec": "plate-01", "scorrer": "0.5.0"}, "scorrer: unknown field"),
        ({"answer": 42}, "fits no kind"),
        (42, "fits no kind"),
        (RIGHT, '{"code": ...}'),
    ],
    ids=str,
)
def test_what_is_not_a_plate_is_never_taken_for_one(embedded, label, cause):
    with pytest.raises(InvalidSubmission, match=cause):
        make_reward(embedded.url, on_bad_reference="skip")(completions=[RIGHT], label=[label])
