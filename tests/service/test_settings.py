import pytest

from gaugeblock_service.settings import BadSettings, Settings


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    config = tmp_path / "service.toml"
    config.write_text("port = 1\nslots = 1\nmax_wait = 1\n")
    monkeypatch.setenv("GAUGEBLOCK_PORT", "2")
    monkeypatch.setenv("GAUGEBLOCK_SLOTS", "2")
    monkeypatch.setenv("GAUGEBLOCK_MAX_WAIT", "")
    settings = Settings.load(config, port=3, slots=None)
    assert (settings.port, settings.slots, settings.max_wait, settings.mem_mb) == (3, 2, 1, 2048)


def test_a_file_as_people_save_it(tmp_path):
    config = tmp_path / "service.toml"
    config.write_bytes('\ufeffmax-wait = "5"\r\nlog_level = "DEBUG"\r\ntokens = ["a:b"]\r\n'.encode())
    settings = Settings.load(config)
    assert (settings.max_wait, settings.log_level, settings.callers) == (5, "debug", {b"b": "a"})


def test_tokens_may_be_named(monkeypatch):
    monkeypatch.setenv("GAUGEBLOCK_TOKENS", "trainer:s3:cret, plain,")
    assert Settings.load().callers == {b"s3:cret": "trainer", b"plain": "unnamed"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("slot = 2", "'slot'"),
        ("slots = 0", "slots"),
        ("exec_timeout = nan", "exec_timeout"),
        ("port = ", "line 1"),
        ('tokens = "name:"', "tokens"),
        ('tokens = "hunter2 hunter2"', "tokens"),
        ('redis_url = "redis://:hunter2/@host"', "redis_url"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(tmp_path, text, named):
    (tmp_path / "bad.toml").write_text(text + "\n")
    with pytest.raises(BadSettings, match=named) as caught:
        Settings.load(tmp_path / "bad.toml")
    assert "hunter2" not in str(caught.value)
