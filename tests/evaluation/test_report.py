import json
import random
from html.parser import HTMLParser

import pytest

from gaugeblock.tasks.sampler import specs
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.samples import SPEC, TOO_THICK, cad, roundtrip

IDS = [spec.id for spec in specs("eval")]
TIERS = ("L1", "L2", "L3", "L4")
# As the first release wrote it. It must stay readable, so never bring it up to date.
FORMAT_1 = (
    '{"gaugeblock": {"format": 1, "row": 1, "rows": 1, "digest": "0123456789abcdef"}, "id": null, '
    '"kind": "cad", "status": "scored", "reward": 0.0, "outcome": "no_code", "scorer": "0.4.0", '
    '"detail": "the reply holds no code", "checks": [], "metrics": {"spec_reward": 0.0}, "measured": null, '
    '"fingerprint": "9f2c41d07be3", "cached": false, "timing": {"queued_ms": 0.0, "run_ms": 0.0}, '
    '"metadata": null, "extraction": "auto", "model": "m", "tier": "L1", "spec_id": "gen-0208", '
    '"completion": ""}'
)


def run_of(model, passes, tiers=TIERS, ids=IDS):
    """Stored rows, for arithmetic that needs more of them than is worth building."""
    blank = {**json.loads(FORMAT_1), "gaugeblock": None, "model": model}
    won = {"reward": 1, "outcome": "pass", "metrics": {"spec_reward": 1}}
    return [
        blank | {"tier": tier, "spec_id": id} | (won if passes(tier, IDS.index(id)) else {})
        for tier in tiers
        for id in ids
    ]


def always(*_):
    return True


def never(*_):
    return False


def models(*paths, kind="cad"):
    done = gaugeblock("report", *paths, "--json")
    assert done.exit_code == 0, done.stderr
    return {line["model"]: line for line in json.loads(done.stdout)["kinds"][kind]["models"]}


@pytest.fixture
def stored(tmp_path):
    return lambda *runs: [write_rows(tmp_path / f"{index}.jsonl", rows) for index, rows in enumerate(runs)]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_interval_resamples_specs_in_order_of_id(stored):
    def passes(tier, index):
        return int(tier[1]) <= index % 5

    [path] = stored(run_of("m", passes) + run_of("m", never, ["L0"]))
    shares = [IDS.index(id) % 5 / 4 for id in sorted(IDS)]
    rng = random.Random(0)
    means = sorted(sum(rng.choices(shares, k=30)) / 30 for _ in range(2000))
    line = models(path)["m"]
    assert line["all_pass"] == pytest.approx(
        {"mean": 0.5, "low": means[50], "high": means[1949], "specs": 30}
    )
    assert [tier["mean"] for tier in line["tiers"].values()] == pytest.approx([0, 0.8, 0.6, 0.4, 0.2])


def test_only_whole_runs_of_models_are_ranked(stored):
    other_numbers = [row | {"spec": SPEC} for row in run_of("own specs", always)]
    baseline = [row | {"baseline": True} for row in run_of("parser", always)]
    runs = [
        run_of("weak", never),
        run_of("a", always),
        run_of("b", always),
        run_of("part", always, ids=IDS[1:]),
    ]
    paths = stored(*runs, other_numbers, baseline)
    lines = models(*paths)
    assert [(name, line["rank"]) for name, line in lines.items()] == [
        ("a", 1),
        ("b", 1),
        ("weak", 3),
        ("own specs", None),
        ("part", None),
        ("parser", None),
    ]
    assert [name for name, line in lines.items() if line["provisional"]] == ["own specs", "part"]
    shown = words(gaugeblock("report", *paths).stdout)
    assert "3 weak 0.0% [0, 0] 0.000 120 120 0" in shown
    assert "part is provisional (the run is incomplete) and not ranked (answers 116 of the 120" in shown


@pytest.mark.parametrize(("lost", "provisional"), [(1, False), (2, True)])
def test_unscored_rows_are_not_zeros(stored, lost, provisional):
    rows = run_of("m", always)
    for row in rows[:lost]:
        row.update(status="unavailable", reward=None, outcome=None, scorer=None, metrics={})
    line = models(*stored(rows))["m"]
    assert (line["all_pass"]["mean"], line["mean_reward"], line["zeros"], line["unscored"]) == (1, 1, 0, lost)
    assert (line["rank"], bool(line["provisional"])) == (1, provisional)


def test_seeds_and_shards_are_pooled_and_a_spoiled_run_gives_way(stored):
    cut_off = [row | {"finish_reason": "length"} for row in run_of("m", never)]
    shards = run_of("m", always, ids=IDS[:10]), run_of("m", always, ids=IDS[10:])
    line = models(*stored(run_of("m", never), *shards, cut_off, shards[0]))["m"]
    assert (line["rank"], line["all_pass"]["mean"], line["scored"], line["provisional"]) == (1, 0.5, 240, [])
    assert "cut off" in models(*stored(cut_off))["m"]["provisional"][0]


@pytest.mark.parametrize(("flag", "value"), [("--scorer", "0.5.0"), ("--extraction", "cad-spec")])
def test_rules_are_never_mixed(results_of, flag, value):
    done = gaugeblock("report", results_of([cad()]), results_of([cad()], flag, value, name="other"))
    assert (done.exit_code, done.stdout) == (1, "")
    assert f"other.jsonl has {flag[2:]} {value}" in done.stderr


def test_round_trips_stand_beside_gzip_and_deflate(results_of):
    original = "ab" * 50  # 7 bytes of DEFLATE, 25 of gzip
    trips = [roundtrip(original, "c" * 10), roundtrip(original, "c" * 30), roundtrip(original, text="no")]
    results = results_of([*trips, roundtrip(original, api_error="refused")])
    line = models(results, kind="roundtrip")["results"]
    assert (line["mean_reward"], line["zeros"], line["unscored"]) == (pytest.approx(1.6 / 3), 1, 1)
    assert line["figures"] == pytest.approx(
        {
            "exact": 2 / 3,
            "compression": 0.8,
            "gzip_compression": 0.75,
            "deflate_compression": 0.93,
            "beats_gzip": 1 / 3,
            "beats_deflate": 0,
        }
    )
    assert "66.7% 80.0% 75.0% 93.0%" in words(gaugeblock("report", results).stdout)


def test_an_interrupted_run_is_provisional(results_of):
    results = results_of([roundtrip()] * 3)
    assert models(results, kind="roundtrip")["results"]["provisional"] == []
    results.write_bytes(results.read_bytes()[:-50])
    assert models(results, kind="roundtrip")["results"]["provisional"] == ["scoring stopped at row 2 of 3"]


def test_the_first_format_and_unknown_kinds_are_read(stored, tmp_path):
    later = {
        "kind": "later",
        "status": "scored",
        "reward": 0.25,
        "outcome": "near",
        "scorer": "1",
        "model": "m",
    }
    [path] = stored([FORMAT_1, later])
    assert models(path)["m"]["mistakes"] == {"no part produced": 1}
    assert models(path, kind="later")["m"]["mean_reward"] == 0.25
    assert gaugeblock("report", path, "--html", tmp_path / "page.html").exit_code == 0
    assert "near 1" in Page(tmp_path / "page.html").text


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "holds no results"),
        ([cad()], "`gaugeblock score` first"),
        ([FORMAT_1, "{oops"], "line 2 is not JSON"),
        ([FORMAT_1.replace('"reward": 0.0', '"reward": null')], "a scored row needs"),
        ([FORMAT_1.replace('"format": 1', '"format": 2')], "a later Gaugeblock"),
    ],
)
def test_what_is_no_result_is_refused(stored, rows, cause):
    done = gaugeblock("report", *stored(rows))
    assert done.exit_code == 1
    assert cause in done.stderr


def test_the_page_stands_alone_and_model_text_stays_text(results_of, tmp_path):
    markup = "</pre><script>alert(1)</script><img src=x onerror=alert(1)>[/red]"
    labels = {"model": f"{markup}\x1b[2J\ud800", "tier": markup}
    results = results_of(
        [
            cad(f"{TOO_THICK}  # {markup}", spec=SPEC | {"id": markup}, **labels),
            cad(f"raise ValueError({markup!r})", **labels),
            roundtrip(**labels),
        ]
    )
    done = gaugeblock("report", results, "--html", tmp_path / "page.html")
    assert markup in done.stdout
    assert "\x1b" not in done.stdout
    page = Page(tmp_path / "page.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert (page.tags.count("pre"), page.tags.count("svg")) == (7, 4)
    for said in (f"{TOO_THICK}  # {markup}", "wrong plate size", "Pass rate per check", "DEFLATE saves"):
        assert said in page.text
    [line] = models(results).values()
    assert (line["checks"]["built"], line["checks"]["R1:length"], line["checks"]["R3:thickness"]) == (
        0.5,
        1,
        0,
    )


def test_a_page_replaces_only_a_page(stored, tmp_path):
    [path], page = stored([FORMAT_1]), tmp_path / "page.html"
    page.write_text("mine")
    assert (gaugeblock("report", path, "--html", page).exit_code, page.read_text()) == (1, "mine")
    assert gaugeblock("report", path, "--html", page, "--overwrite").exit_code == 0
    assert gaugeblock("report", path, "--html", page).exit_code == 0
    assert gaugeblock("report", path, "--html", path, "--overwrite").exit_code == 1
    assert load_rows(path) == [json.loads(FORMAT_1)]
