import hashlib
import json

from gaugeblock.tasks.sampler import spec_by_id, specs
from tests.support.samples import shared_rows


def test_the_sampler_reproduces_the_published_specs():
    splits = ("fixed", "train", "eval", "test")
    sampled = [{**spec.model_dump(), "split": split} for split in splits for spec in specs(split)]
    assert sampled == shared_rows("cad/specs.jsonl")


def test_the_test_split_has_its_published_fingerprint():
    rows = json.dumps([[spec.id, *spec.dimensions] for spec in specs("test")], separators=(",", ":"))
    digest = hashlib.sha256(rows.encode()).hexdigest()
    assert digest == "019d197efecedc079209fcb5900c7d5b2ff894481bc6cc85954826070c30c51b"


def test_held_out_splits_repeat_no_plate():
    seen = {spec.dimensions for split in ("train", "eval") for spec in specs(split)}
    held_out = {spec.dimensions for split in ("test", "replication") for spec in specs(split)}
    assert len(held_out - seen) == 120
    assert spec_by_id("rep-0060") == specs("replication")[-1]
