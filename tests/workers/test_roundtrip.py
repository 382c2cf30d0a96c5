import gzip

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gaugeblock import RoundtripSubmission
from gaugeblock.text import utf8
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.roundtrip import scoring as roundtrip
from gaugeblock_workers.sandbox.jail import Limits

texts = st.text(st.characters(exclude_categories=()))
originals = texts.filter(bool)


def score(original, **fields):
    return roundtrip.score(job_for(RoundtripSubmission(original=original, **fields), Limits()))


@pytest.mark.parametrize(
    ("original", "code", "text", "reward", "outcome", "detail"),
    [
        ("hello world", "hw", "hello world", 9 / 11, "compressed", "2 bytes of code for 11"),
        ("hello world", "hello world", "hello world", 0, "not_shorter", "exact"),
        (
            "hello world",
            "hw",
            "hello world\n",
            0,
            "mismatch",
            "byte 11: got 0x0a, wanted the end; only whitespace",
        ),
        ("abcdef", "你好", "abcdef", 0, "not_shorter", "6 bytes of code"),
        (
            "caf\u00e9",
            "c",
            "cafe\u0301",
            0,
            "mismatch",
            "byte 3: got 0x65, wanted 0xc3; only the Unicode form",
        ),
        ("abcdef", "\ud800", "abcdef", 0.5, "compressed", "3 bytes of code"),
    ],
    ids=ascii,
)
def test_known_episodes(original, code, text, reward, outcome, detail):
    result = score(original, sender=f"<code>{code}</code>", receiver=f"<text>{text}</text>")
    assert (result.reward, result.outcome) == (pytest.approx(reward), outcome)
    assert detail in result.detail


@given(originals, texts)
def test_an_exact_trip_pays_its_compression(original, code):
    result = score(original, code=code, text=original)
    assert result.reward == max(0, 1 - len(utf8(code)) / len(utf8(original)))
    packed = len(gzip.compress(utf8(original), 9))
    assert result.metrics["gzip_ratio"] == packed / len(utf8(original))
    assert result.metrics["beats_gzip"] == (len(utf8(code)) < packed)
    assert result.metrics["beats_deflate"] == (len(utf8(code)) < packed - 18)


@given(originals, texts, texts.filter(bool))
@example("a", "", " ")
def test_any_difference_pays_nothing(original, code, extra):
    result = score(original, code=code, text=original + extra)
    assert (result.reward, result.metrics["exact"], result.metrics["beats_gzip"]) == (0, 0, 0)
    assert result.metrics["similarity"] == pytest.approx(1 - len(extra) / len(original + extra))
    assert result.detail.isprintable()


@given(originals)
def test_a_failed_role_pays_nothing_and_keeps_the_same_metrics(original):
    exact, absent = score(original, code="", text=original, errored=True), score(original, errored=True)
    assert (exact.reward, exact.outcome, absent.reward, absent.outcome) == (0, "errored", 0, "errored")
    assert absent.metrics["compression"] == 0
    assert absent.metrics.keys() == score(original, code="", text="").metrics.keys()


def test_bare_fields_are_not_parsed_for_tags():
    assert score("<text>abc</text>", code="<code>a</code>", text="<text>abc</text>").reward == 1 - 14 / 16


def test_the_edit_distance_of_a_huge_text_is_bounded_but_never_flattering():
    result = score("ab" * 32_768, code="", text="c" * 900_000 + "ab" * 32_768)
    assert 0 <= result.metrics["similarity"] <= 65_536 / 965_536
