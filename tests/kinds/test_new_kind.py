"""A kind is added to a copy of the source as the docs say: two packages, and a line for each."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import load_rows, write_rows
from tests.support.processes import GAUGEBLOCK, clean_environment, deployment
from tests.support.samples import RIGHT, ROOT, roundtrip

TOY, FOLDERS = Path(__file__).parent / "toy", ("client", "workers", "evaluation", "service")


def toy(completion, spec="abcd"):
    return {"kind": "toy", "completion": completion, "spec": spec}


def register(path, opening, line):
    before, found, after = path.read_text().partition(opening)
    listed, _, rest = after.partition("\n)\n")
    assert found
    path.write_text(f'{before}{opening}{listed}\n    "{line}",\n)\n{rest}')


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    root = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, root / folder)
    kinds, workers = root / "client/gaugeblock/kinds", root / "workers/gaugeblock_workers"
    shutil.copytree(TOY / "client", kinds / "toy")
    shutil.copytree(TOY / "workers", workers / "toy")
    register(kinds / "registry.py", "_PACKAGES = (", "gaugeblock.kinds.toy")
    register(workers / "kinds.py", "_JUDGES = (", "gaugeblock_workers.toy.scoring:ToyJudge")
    return {"PYTHONPATH": os.pathsep.join(str(root / folder) for folder in FOLDERS)}


@pytest.fixture(scope="module", params=["rq", pytest.param("embedded", marks=pytest.mark.full)])
def server(request, source):
    with deployment(request.param, slots=1, env=source) as server:
        yield server


def run(source, *command):
    done = subprocess.run(command, env=clean_environment(**source), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_is_scored_over_http_and_described(server):
    assert server.score(toy("abc"))["reward"] == 0.75
    assert server.info()["versions"]["scorers"]["toy"] == ["1"]
    assert "ToySubmission" in server.http.get("/openapi.json").json()["components"]["schemas"]


def test_it_is_scored_in_a_file_where_plates_stay_plates(server, source, tmp_path):
    rows = [toy("a"), {"completion": RIGHT, "spec": "plate-01"}, {"completion": RIGHT, "spec_id": "plate-01"}]
    answers, out = write_rows(tmp_path / "answers.jsonl", rows), tmp_path / "results.jsonl"
    run(source, *GAUGEBLOCK, "score", answers, "--out", out, "--url", server.url)
    assert [(row["kind"], row["reward"]) for row in load_rows(out)] == [("toy", 0.25), ("cad", 1), ("cad", 1)]
    [line] = json.loads(run(source, *GAUGEBLOCK, "report", out, "--json"))["kinds"]["toy"]["models"]
    assert line["mean_reward"] == 0.25


def test_it_is_scored_by_a_hook_whose_plate_options_pass_it_by(server, source):
    labels = [{"kind": "toy", "spec": "abcd"}, {"spec": "plate-01"}]
    code = f"""
from gaugeblock.trainers.trl import make_reward
print(make_reward({server.url!r}, scorer="0.5.0")(completions=["ab", {RIGHT!r}], label={labels!r}))
"""
    assert run(source, sys.executable, "-c", code) == "[0.5, 1.0]\n"


@pytest.mark.parametrize("faulty", [toy("NaN"), toy("a", spec="")], ids=["a NaN metric", "an exception"])
def test_a_faulty_verdict_is_unavailable_and_costs_no_other(server, faulty):
    for _ in range(2):
        results = server.batch([toy("ab"), faulty, toy("abc"), roundtrip("abcd")])
        assert [result["reward"] for result in results] == [0.5, None, 0.75, 0.5]
        assert (results[1]["status"], results[1]["cached"]) == ("unavailable", False)
    assert server.post("/score", faulty).status_code == 503
