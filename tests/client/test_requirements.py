import json
import pickle

import pytest

from gaugeblock import DesignSubmission, InvalidSubmission, Reference, wire
from gaugeblock.requirements import Box, Holes, KeepOut, Range, Region, Size, load
from gaugeblock.submissions import parse_submission
from gaugeblock.trainers.labels import read_label
from tests.support.designs import NEEDS, box, design

YAML = """# a washer
requirements:
  - {check: size, x: 2e1, z: {min: 1.5, max: 3}}
  - check: holes
    name: bolt
    diameter: 6
    count: 1
    through: yes
    weight: 3
"""
TOML = """[[requirements]]
check = "size"
x = 20
z = { min = 1.5, max = 3 }
[[requirements]]
check = "holes"
name = "bolt"
diameter = 6
count = 1
through = true
weight = 3
"""
TYPED = [Size(x=20, z=Range(min=1.5, max=3)), Holes(name="bolt", diameter=6, count=1, through=True, weight=3)]
HOLES = {"check": "holes", "diameter": 3, "count": 1}


@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", YAML), ("a.YML", YAML), ("a.toml", TOML), ("a.json", json.dumps(NEEDS))]
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_every_format_gives_the_same_models(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text, encoding, newline=newline)
    assert (
        load(tmp_path / name) == load(str(tmp_path / name)) == load(json.dumps(NEEDS)) == load(NEEDS) == TYPED
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", YAML.encode("utf-16"), "save it as UTF-8"),
        ("a.yaml", b"- check: wall\n  min: 2\n  min: 3", "duplicate key .* \\(line 3\\)"),
        ("a.json", b'[{"check": "wall", "min": 2, "min": 3}]', "'min' twice"),
        ("a.yaml", b"- !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a.yaml", b"tolerance: 1\nrequirements: []", "it has tolerance"),
        ("a.yaml", b"- {check: wall, min: 2, gate:true}", "'gate:true' has no value \\(line 1\\)"),
        ("a.yaml", b"- {check: wall, min: 1,5}", "'5' has no value"),
        ("a.yaml", b"- {check: wall, min: !!bool x}", "not valid YAML"),
        ("a.yaml", b"%YAML 1.3\n---\n[]", "not valid YAML"),
        ("a.yaml", b"", "one or more"),
        ("a.toml", b"[[requirements]\n", "not valid TOML"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.json", b" " * 2_000_000, "over 1 MiB"),
        ("a.txt", b"[]", "the name of a .json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidSubmission, match=cause):
        load(tmp_path / name)


def test_a_region_is_found_beside_the_file_that_names_it(tmp_path):
    (tmp_path / "shaft.py").write_text("result = 1")
    (path := tmp_path / "a.yaml").write_text("- {check: wall, min: 1}\n- {check: keep_out, region: shaft.py}")
    assert load(path)[1].region == Reference(code="result = 1")
    (tmp_path / "shaft.py").unlink()
    with pytest.raises(InvalidSubmission, match=r"requirements.1.region: cannot read .*shaft.py"):
        load(path)


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ({"check": "size", "x": {"min": 3, "max": 2}}, "requirements.1.x: min (3) is above max (2)"),
        ({"check": "size"}, "any of x, y and z"),
        ({"check": "size", "sorted": [1, 5, 2]}, "longest side first"),
        ({"check": "size", "x": float("nan")}, "requirements.1.x"),
        ({"check": "size", "x": True}, "should be a number"),
        ({"check": "size", "x": {}}, "a min, a max or both"),
        ({**HOLES, "at": [[0, 0, 0], [1, 0, 0]]}, "at has 2 points, but count is 1"),
        ({**HOLES, "at": [[0, 0]]}, "requirements.1.at.0: should be a list of three"),
        ({**HOLES, "at": [0, 0, 0]}, "requirements.1.at: should be a list of points"),
        ({**HOLES, "axis": [0, 0, 0]}, "all zeros"),
        ({**HOLES, "count": 1.5}, "whole number"),
        ({**HOLES, "thru": True}, "requirements.1.thru: unknown field"),
        ({"check": "keepout"}, "did you mean keep_out?"),
        ({"check": "keep_out", "region": box([0, 0, 0], [1, 0, 1])}, "y runs from 0 to 0"),
        ({"check": "keep_out", "region": {"sphere": 1}}, "region.sphere: unknown field"),
        ({"check": "mass", "value": 3}, "requirements.1.density"),
        ({"check": "volume", "value": {"max": 0}}, "above 0"),
        ({"check": "bodies", "value": 0}, "at least one body"),
        ({"check": "faces", "type": "plane", "value": 1, "radius": 2}, "radius is only for"),
        ({"check": "wall", "min": 1, "weight": 0}, "requirements.1.weight"),
        ("wall", "requirements.1: should be an object"),
    ],
)
def test_what_cannot_be_met_is_named_by_its_index(requirement, message):
    with pytest.raises(InvalidSubmission) as refusal:
        parse_submission(design("", NEEDS[0], requirement))
    assert message in str(refusal.value)
    assert str(refusal.value).startswith("requirements.1")


def test_the_limits_on_requirements_and_regions():
    region = {"check": "inside", "region": {"code": "result = 1"}}
    assert len(load([NEEDS[0]] * 224 + [region] * 32)) == 256
    for many, cause in (([NEEDS[0]] * 257, "at most 256"), ([region] * 33, "at most 32")):
        with pytest.raises(InvalidSubmission, match=cause):
            load(many)


def test_the_nulls_of_a_data_set_are_no_fields():
    padded = {"check": "keep_out", "min": None, "region": {**box([0, 0, 0], [1, 1, 1]), "code": None}}
    assert load([padded]) == [KeepOut(region=Region(box=Box(low=(0, 0, 0), high=(1, 1, 1))))]


def test_typed_models_survive_the_wire_and_a_pickle():
    regions = [KeepOut(region=Reference(code="result = 1")), KeepOut(region=box([0, 0, 0], [1, 1, 1]))]
    typed = DesignSubmission(completion="", requirements=TYPED + regions)
    item = wire.Packer().pack(typed)
    assert b"result = 1" not in item.fields
    assert parse_submission(json.loads(item.alone())).requirements == typed.requirements
    assert pickle.loads(pickle.dumps(typed)) == typed


@pytest.mark.parametrize("label", [NEEDS, json.dumps(NEEDS), {"requirements": NEEDS}, "needs.yaml", TYPED])
def test_a_label_of_requirements_is_a_design(label):
    kind, fields = read_label(label)
    assert (kind.name, {*fields}) == ("design", {"kind", "requirements"})


def test_a_label_that_meant_another_kind_still_does():
    assert read_label({"spec": "plate-01", "requirements": "flat"})[1] == {"kind": "cad", "spec": "plate-01"}
    assert read_label({"reference": "a.step", "requirements": NEEDS})[0].name == "shape"
