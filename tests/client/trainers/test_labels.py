"""Which submission a data set's label stands for."""

from pathlib import Path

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
    ],
    ids=str,
)
def test_what_is_not_a_plate_is_never_taken_for_one(embedded, label, cause):
    with pytest.raises(InvalidSubmission, match=cause):
        make_reward(embedded.url, on_bad_reference="skip")(completions=[RIGHT], label=[label])


@pytest.mark.parametrize(
    "program", [RIGHT, f"import cadquery as cq\n{RIGHT}\n# see part.step", f"```python\n{RIGHT}\n```"]
)
@pytest.mark.parametrize("field", [None, "reference", "spec"])
def test_a_label_that_is_a_program_is_told_how_to_say_so(embedded, program, field):
    reward = make_reward(embedded.url, on_bad_reference="skip")
    with pytest.raises(InvalidSubmission, match=r'looks like a program.*{"code": \.\.\.}') as raised:
        reward(completions=[RIGHT], label=[{field: program} if field else program])
    assert "plate" not in str(raised.value)


@pytest.mark.parametrize(
    "label",
    [
        "parts/gone.step",
        {"kind": "part", "reference": Path("gone.step")},
        "gone.yaml",
        [{"check": "inside", "region": "gone.step"}],
        "names-a-region.json",
    ],
    ids=str,
)
def test_a_file_that_is_not_found_is_never_skipped(embedded, label, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("names-a-region.json").write_text('[{"check": "inside", "region": "gone.step"}]')
    with pytest.raises(InvalidSubmission, match=r"cannot read \S*gone\.\w+: No such file") as raised:
        make_reward(embedded.url, on_bad_reference="skip")(completions=[RIGHT], label=[label])
    assert str(tmp_path) in str(raised.value)


@pytest.mark.parametrize("name", ["broken.step", "broken.yaml", "size=(2).py"])
def test_a_file_that_is_there_but_wrong_can_be_skipped(embedded, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("hello")
    assert make_reward(embedded.url, on_bad_reference="skip")(completions=[RIGHT], label=[name]) == [None]
