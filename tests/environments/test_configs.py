"""The shipped configs, loaded by the real classes. Of prime-rl's, verifiers owns only the env blocks."""

import itertools
import json
import tomllib

import pytest

from gaugeblock import GaugeblockError
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.prompts import CHEAT_SHEET, NO_OTHER_FEATURES
from gaugeblock.tasks.rows import cad_rows
from gaugeblock_service.settings import Settings
from tests.support.commands import write_rows
from tests.support.samples import ROOT


@pytest.fixture
def vf():
    """Imported late, to keep its seconds out of every other test's collection."""
    import verifiers.v1

    return verifiers.v1


def config(name):
    return tomllib.loads((ROOT / "configs" / name).read_text())


def training_env(vf, name):
    [source] = config(name)["orchestrator"]["train"]["source"]
    return vf.load_environment(vf.resolve_env_config(source["env"]))


def test_the_service_config():
    assert Settings.load(ROOT / "configs/service.toml").limits == Settings().limits


@pytest.mark.parametrize(("name", "tasks"), [("cad", 150), ("compact", 200), ("part", 100), ("design", 100)])
def test_eval_configs_stay_on_this_machine(vf, name, tasks):
    from verifiers.v1.configs.cli.eval import EvalConfig

    loaded = EvalConfig.model_validate(config(f"{name}-eval.toml"))
    assert not loaded.push
    assert loaded.client.base_url.startswith("http://127.0.0.1:")
    assert {harness.id for harness in loaded.env.agent_harnesses().values()} == {f"gaugeblock-{name}"}
    assert {getattr(loaded.env, role).runtime.type for role in loaded.env.agent_harnesses()} == {"subprocess"}
    assert len(list(vf.load_environment(loaded.env).taskset.select(loaded.select))) == tasks


def test_cad_training_is_pinned_to_the_strict_scorer(vf):
    tasks = list(training_env(vf, "cad-prime-rl.toml").taskset)
    assert len({task.key for task in tasks}) == 800
    for task in tasks:
        assert task.config.scorer_version == "0.5.0"
        assert task.data.prompt.endswith(NO_OTHER_FEATURES)
        assert task.data.system_prompt.endswith(CHEAT_SHEET)


def test_compact_training_has_a_baseline_for_each_role(vf):
    assert config("compact-prime-rl.toml")["orchestrator"]["algo"] == {"type": "rae"}
    assert len(list(training_env(vf, "compact-prime-rl.toml").taskset)) == 800


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"split": "test"}, "split"),
        ({"tier": "L9"}, "tier should be"),
        ({"task": {"scorer_version": "1"}}, "scorer_version"),
        ({"task": {"url": "redis://127.0.0.1"}}, "service URL"),
        ({"system_prompt": "missing.txt"}, "cannot read missing.txt"),
    ],
)
def test_the_locked_split_and_bad_settings_fail_at_load(vf, setting, named):
    with pytest.raises((ValueError, GaugeblockError), match=named):
        vf.load_environment(vf.resolve_env_config({"taskset": {"id": "gaugeblock-cad", **setting}}))


def test_the_legacy_entry_point_says_where_its_api_went():
    from gaugeblock_cad import load_environment

    with pytest.raises(GaugeblockError, match=r"v1 taskset.*verifiers==0\.3\.1"):
        load_environment()


@pytest.mark.parametrize("kind", ["part", "design"])
def test_generated_training_tasks_never_end_and_survive_the_trip_to_an_env_server(vf, kind):
    env = training_env(vf, f"{kind}-prime-rl.toml")
    assert not env.taskset.bounded
    assert vf.resolve_env_config(env.config.model_dump(mode="json")).agent.max_turns == 2
    tasks = list(env.taskset.take(30))
    assert len({task.key for task in tasks}) == 30
    for task in tasks:
        sent = type(task).data_type().model_validate_json(task.data.model_dump_json())
        assert (sent.label["kind"], sent.prompt) == (kind, task.data.prompt)
        assert "-train-" in sent.id


def own_tasks(vf, folder, rows=None, **settings):
    cube = {"reference": {"code": "result = cq.Workplane().box(1, 1, 1)"}}
    rows = rows or [
        {
            "id": f"{split}{level:g}",
            "split": split,
            "level": level,
            "prompt": "A cube",
            "label": json.dumps(cube),
        }
        for split in ("train", "test")
        for level in (1, 2.0)
    ]
    taskset = {"id": "gaugeblock-part", "file": str(write_rows(folder / "tasks.jsonl", rows)), **settings}
    return list(vf.load_environment(vf.resolve_env_config({"taskset": taskset})).taskset)


def test_a_files_rows_are_chosen_by_their_columns(vf, tmp_path):
    (tmp_path / "system.txt").write_bytes("\ufeffBe exact.\r\n".encode())
    [task] = own_tasks(vf, tmp_path, split="test", level="2-5", system_prompt=tmp_path / "system.txt")
    assert (task.data.id, task.data.level, task.data.system_prompt) == ("test2", 2, "Be exact.")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "mixes the splits test and train"),
        ({"split": "test", "level": 5}, "no task left whose level is 5"),
        ({"level": 6}, "level should be"),
        ({"seed": 1}, "seed is for generated tasks"),
        ({"task": {"align": "box"}}, "align='box' does not suit"),
        ({"split": "test", "task": {"tolerance": 0.1}}, "line 3: this label is of the kind shape"),
        ({"rows": [{"prompt": "hi", "label": {"original": "hi"}}]}, "line 1: a roundtrip task is not"),
        ({"rows": [{"prompt": "hi", "label": "gone.step"}]}, "line 1: label: .*cannot read .*gone.step"),
    ],
)
def test_a_file_that_cannot_be_used_fails_at_load(vf, tmp_path, settings, named):
    with pytest.raises(ValueError, match=named):
        own_tasks(vf, tmp_path, **settings)


def test_a_files_labels_and_exported_prompt_follow_the_settings(vf, tmp_path):
    rows = list(cad_rows(itertools.islice(part_tasks(), 1)))
    [task] = own_tasks(
        vf, tmp_path, rows, language="build123d", task={"tolerance": 0.5, "extraction": "auto"}
    )
    assert task.label().items() >= {"language": "build123d", "tolerance": 0.5, "extraction": "auto"}.items()
    assert "from build123d import" in task.data.system_prompt


@pytest.mark.parametrize("kind", ["part", "design"])
def test_generated_tasks_come_in_build123d(vf, kind):
    def load(**settings):
        taskset = {"id": f"gaugeblock-{kind}", "language": "build123d", **settings}
        return vf.load_environment(vf.resolve_env_config({"taskset": taskset})).taskset

    [task] = load().take(1)
    assert task.label()["language"] == "build123d"
    assert "cadquery" not in (task.data.system_prompt + task.data.prompt).lower()
    with pytest.raises(ValueError, match="edit tasks show a CadQuery program"):
        load(form="all")


@pytest.mark.parametrize("setting", [{"turn_penalty": 0}, {"max_turns": 0}, {"feedback": "all"}])
def test_bad_turn_settings_fail_at_load(vf, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        vf.resolve_env_config({"taskset": {"id": "gaugeblock-cad"}, **setting})
