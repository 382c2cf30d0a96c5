"""The shipped configs, loaded by the real classes. Of prime-rl's, verifiers owns only the env blocks."""

import tomllib

import pytest

from gaugeblock import GaugeblockError
from gaugeblock.tasks.prompts import CHEAT_SHEET, NO_OTHER_FEATURES
from gaugeblock_service.settings import Settings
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


@pytest.mark.parametrize(("name", "tasks"), [("cad", 150), ("compact", 200)])
def test_eval_configs_stay_on_this_machine(vf, name, tasks):
    from verifiers.v1.configs.cli.eval import EvalConfig

    loaded = EvalConfig.model_validate(config(f"{name}-eval.toml"))
    assert not loaded.push
    assert loaded.client.base_url.startswith("http://127.0.0.1:")
    assert {harness.id for harness in loaded.env.agent_harnesses().values()} == {f"gaugeblock-{name}"}
    assert {getattr(loaded.env, role).runtime.type for role in loaded.env.agent_harnesses()} == {"subprocess"}
    assert len(list(vf.load_environment(loaded.env).taskset)) == tasks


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
