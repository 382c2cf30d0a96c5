"""Unlike things are never ranked in silence."""

import pytest

from tests.support.commands import gaugeblock, words
from tests.support.samples import roundtrip
from tests.support.stored import as_json, files, reported, stored_run, stored_shape, unscored


def test_one_task_of_one_does_not_top_24_of_40(tmp_path):
    paths = files(tmp_path, stored_run("lucky", [1]), stored_run("steady", [1] * 24 + [0.5] * 16))
    lines, notes = reported(*paths)
    assert [(name, line["rank"], line["unranked"]) for name, line in lines.items()] == [
        ("steady", 1, []),
        ("lucky", None, ["scored on 1 of the 40 tasks"]),
    ]
    assert lines["lucky"]["pass_rate"]["low"] == pytest.approx(0.025)
    shown = words(gaugeblock("report", *paths, "--html", tmp_path / "r.html").stdout)
    for said in (notes, shown, (tmp_path / "r.html").read_text()):
        assert "Unequal coverage: of 40 tasks, every model was scored on 1." in said
    assert "On shared tasks" in shown


@pytest.mark.parametrize(("lost", "rank"), [(2, 1), (3, None), (40, None)])
def test_failed_calls_are_no_coverage(tmp_path, lost, rank):
    rows = stored_run("flaky", [1] * 40)
    rows[:lost] = map(unscored, rows[:lost])
    lines, _ = reported(*files(tmp_path, rows, stored_run("other", [0.5] * 40)))
    assert (lines["flaky"]["rank"], lines["flaky"]["unscored"]) == (rank, lost)


def test_both_of_two_thresholds_count_and_are_flagged(tmp_path):
    paths = files(tmp_path, *(stored_run("m", [1, 0.95], threshold=each) for each in (0.99, 0.9)))
    lines, notes = reported(*paths)
    assert {name: (line["rank"], line["figures"]["pass"]) for name, line in lines.items()} == {
        "m (threshold 0.9)": (None, 1),
        "m (threshold 0.99)": (None, 0.5),
    }
    assert "judged with threshold 0.9, 0.99. Pass --threshold" in notes
    [line] = reported(*paths, "--threshold", 0.9)[0].values()
    assert (line["model"], line["rank"], line["scored"], line["figures"]["pass"]) == ("m", 1, 2, 1)


def test_models_under_different_settings_are_not_ranked_but_tasks_may_have_their_own(tmp_path):
    part = {"kind": "part"}
    runs = stored_run("a", [1], **part), stored_run("b", [1], **part, tolerance=5)
    lines, notes = reported(*files(tmp_path, *runs), kind="part")
    assert ([line["rank"] for line in lines.values()], "one --tolerance" in notes) == ([None, None], True)
    own = [
        [stored_shape(model, 0, threshold=one), stored_shape(model, 1)]
        for model, one in zip("ab", (1, 1.0), strict=True)
    ]
    lines, notes = reported(*files(tmp_path, *own))
    assert ([line["rank"] for line in lines.values()], notes) == ([1, 1], "")


def test_binary_rewards_do_not_compete_with_continuous_ones(tmp_path):
    runs = stored_run("binary", [0.9], reward=0), stored_run("continuous", [0.5])
    lines, notes = reported(*files(tmp_path, *runs))
    assert (lines["binary"]["rank"], lines["binary"]["mean_reward"], "binary" in notes) == (1, 0.9, True)
    assert reported(*files(tmp_path, runs[0]))[0]["binary"]["mean_reward"] == 0


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"sampling": {"temperature": 1}}, "temperature 1 (b); the defaults (a)"),
        ({"language": "build123d"}, "the language differs: build123d (b); none (a)"),
        ({"variable": "solid"}, "the variable differs: none (a); solid (b)"),
        ({"turn_outcomes": ["partial", "partial"]}, "b had several turns"),
    ],
)
def test_other_ways_of_asking_are_flagged(tmp_path, columns, said):
    runs = stored_run("a", [0.5], sampling={}), stored_run("b", [0.5], **columns)
    assert said in reported(*files(tmp_path, *runs))[1]


def test_a_second_seed_is_pooled_even_where_it_gave_the_same_reply(tmp_path):
    lines, notes = reported(*files(tmp_path, stored_run("m", [1, 1]), stored_run("m", [1, 0])))
    line = lines["m"]
    assert (line["scored"], line["tasks"], line["pass_rate"]["mean"]) == (4, 2, 0.75)
    assert (line["pass_at_k"]["estimates"], "seeds: 2 of m" in notes) == ({"1": 0.75, "2": 1}, True)


@pytest.mark.parametrize("column", ["seed", "sample", "run_id"])
def test_seeds_that_agree_on_everything_are_told_by_their_columns(tmp_path, column):
    runs = (stored_run("m", [1, 0], **{column: number}) for number in range(3))
    assert reported(*files(tmp_path, *runs))[0]["m"]["scored"] == 6


@pytest.mark.parametrize(("again", "scored", "mean"), [(0, 5, 0.6), (1, 6, 0.7)])
def test_shards_that_share_a_task_both_count(tmp_path, again, scored, mean):
    shards = stored_run("m", [1, 1, 0]), stored_run("m", [again, 1, 0], first=2)
    lines, notes = reported(*files(tmp_path, *shards))
    assert (lines["m"]["scored"], lines["m"]["tasks"]) == (scored, 5)
    assert lines["m"]["pass_rate"]["mean"] == pytest.approx(mean)
    assert ("1 repeated row(s) are counted once" in notes) == (not again)


def test_a_task_weighs_the_same_however_often_it_was_asked(tmp_path):
    lines, notes = reported(*files(tmp_path, [stored_shape("m", 0)] * 9 + [stored_shape("m", 1, 0)]))
    assert (lines["m"]["pass_rate"]["mean"], lines["m"]["figures"]["pass"]) == (0.5, 0.9)
    assert "more answers than others" in notes


def test_a_retry_stands_for_its_failed_call(tmp_path):
    rows = stored_run("m", [1, 0.5])
    line = reported(*files(tmp_path, [rows[0], unscored(rows[1])], rows[1:]))[0]["m"]
    assert (line["scored"], line["unscored"], line["provisional"]) == (2, 0, [])


def test_copies_of_real_results_count_once_however_they_are_joined(results_of, tmp_path):
    whole = results_of([roundtrip(model="m")] * 2 + [roundtrip("other", model="m")])
    lines = whole.read_text().splitlines()
    for copies in ([lines + lines], [lines[:2], lines], [lines, lines[:1]], [[*lines[:2], *lines[1:]]]):
        line = reported(*files(tmp_path, *copies), kind="roundtrip")[0]["m"]
        assert (line["scored"], line["provisional"]) == (3, [])


def test_a_task_is_the_same_whichever_command_stored_it(tmp_path):
    runs = (
        [stored_shape("asked", 0, task_id="t", level=2)],
        [stored_shape("a", 0, prompt="One template")],
        [stored_shape("b", 0, prompt="Another")],
    )
    found = as_json("report", *files(tmp_path, *runs))["kinds"]["shape"]
    assert ([(task["task"], len(task["models"])) for task in found["tasks"]], found["notes"]) == (
        [("t", 3)],
        [],
    )


def test_a_bad_reference_is_told_once_and_drops_its_task_for_all(tmp_path):
    def broken(model):
        good, bad = stored_run(model, [0.5, 1])
        errors = [{"field": "reference", "message": "cannot be read"}]
        return [good, unscored(bad, "invalid", errors=errors, detail="it is gone", reference_digest=None)]

    paths = files(tmp_path, broken("a"), broken("b"), stored_run("c", [0.5, 1]))
    for line in reported(*paths)[0].values():
        assert (line["rank"], line["mean_reward"], line["unscored"], line["provisional"]) == (1, 0.5, 1, [])
    shown = gaugeblock("report", *paths).stdout
    assert (shown.count("it is gone"), "00000001 at parts/1.step" in shown) == (1, True)
    lines, notes = reported(*files(tmp_path, broken("a"), stored_run("a", [0.5, 1])))
    assert (lines["a"]["scored"], lines["a"]["unscored"], "bad reference" in notes) == (2, 0, False)


def test_an_id_of_many_tasks_neither_hides_a_bad_reference_nor_drops_good_ones(tmp_path):
    good, bad = stored_run("m", [0.5, 1], id="first try", reference={"code": "..."})
    bad = unscored(bad, "invalid", errors=[{"field": "reference", "message": "cannot be read"}])
    line = reported(*files(tmp_path, [good, bad]))[0]["m"]
    assert (line["scored"], line["provisional"]) == (1, ["1 of 2 rows are invalid"])


def test_a_reference_that_changed_between_models_is_named(tmp_path):
    runs = stored_run("a", [1, 1]), [stored_shape("b", 0), stored_shape("b", 1, reference_digest="edited")]
    assert "different versions of parts/1.step," in reported(*files(tmp_path, *runs))[1]


def test_one_part_under_two_names_is_two_tasks_wherever_the_files_lay(tmp_path):
    def run(model, folder):
        return [
            stored_shape(model, n, reference_digest="cube", reference=f"{folder}/{n}.step") for n in (1, 2)
        ]

    lines, notes = reported(*files(tmp_path, run("a", "parts"), run("b", "../parts")))
    assert ([(line["rank"], line["tasks"]) for line in lines.values()], notes) == ([(1, 2), (1, 2)], "")


def test_a_numbered_sample_counts_once_even_within_a_file(tmp_path):
    lines, notes = reported(*files(tmp_path, [stored_shape("m", 0, sample=n) for n in (0, 1, 0, 1.0)]))
    assert (lines["m"]["scored"], notes) == (2, "2 repeated row(s) are counted once.")


def test_a_tier_keeps_its_first_spelling(tmp_path):
    rows = [stored_shape("m", n, tier=tier) for n, tier in enumerate(("Easy", "easy ", 2, 2.0))]
    assert list(reported(*files(tmp_path, rows))[0]["m"]["tiers"]) == ["2", "Easy"]
