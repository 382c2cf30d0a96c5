import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock.tasks.codebook import Codebook
from gaugeblock.tasks.corpus import load_messages
from gaugeblock.tasks.files import BadTasks
from gaugeblock.tasks.messages import TEMPLATES

TEXTS = [" kept  as it is\t", "café \u2028 one message", "last"]
AWKWARD = st.lists(st.sampled_from([*"~^a0 \n\\é語", " the", " report", "~a", "^aa"]), max_size=30).map(
    "".join
)


@pytest.mark.parametrize(("split", "other", "size"), [("train", "test", 800), ("test", "train", 200)])
def test_the_bundled_splits_share_no_template(split, other, size):
    def fits(name):
        return re.compile("|".join(re.sub(r"\\{\w+\\}", ".+", re.escape(form)) for form in TEMPLATES[name]))

    messages = load_messages(split)
    assert len(messages) == len(set(messages)) == size
    assert all(map(fits(split).fullmatch, messages))
    assert not any(map(fits(other).fullmatch, messages))


@given(st.lists(AWKWARD, max_size=8), AWKWARD)
def test_any_codebook_reverses_any_text(corpus, text):
    codebook = Codebook.fit(corpus * 2)
    assert codebook.decode(codebook.encode(text)) == text


def test_a_codebook_shortens_text_that_has_no_spaces():
    codebook = Codebook.fit(["明日会議があります", "今日会議があります"])
    assert len(codebook.encode("会議があります").encode()) < len("会議があります".encode()) * 0.6


@pytest.mark.parametrize("name", ["corpus.txt", "corpus.JSONL"])
@pytest.mark.parametrize(
    ("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("\n", "\r\n \r\n"), ("", "\r")]
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, name, start, line_end):
    lines = TEXTS if name.endswith("txt") else [json.dumps({"body": t}, ensure_ascii=False) for t in TEXTS]
    (tmp_path / name).write_bytes((start + line_end.join(lines)).encode())
    assert load_messages("train", tmp_path / name, "body", test_share=0) == TEXTS


def test_a_message_keeps_its_split_as_the_corpus_grows(tmp_path):
    def splits(texts):
        (tmp_path / "corpus.txt").write_text("\n".join(texts))
        return [load_messages(split, tmp_path / "corpus.txt") for split in ("train", "test")]

    texts = [f"message {number}" for number in range(500)]
    train, test = splits(texts)
    assert sorted(train + test) == sorted(texts)
    assert 75 < len(test) < 125
    assert set(splits([*reversed(texts), *texts, "more"])[1]) - {"more"} == set(test)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"\n \n", "holds no messages"),
        ("a.txt", "café".encode("cp1252"), "not UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "line 1: holds NUL"),
        pytest.param("a.txt", b"ok\n" + b"x" * 65537, "line 2: .* this one is 65537", id="oversize"),
        ("a.csv", b"text\nhello", "is a table"),
        ("a.json", b'[{"text": "a"}]', "line 1: should be a JSON object"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text": ', "line 3: should be one whole JSON object"),
        ("a.jsonl", b'{"\\u001b[2J": "a"}', "no text in the field 'text'"),
        ("a.jsonl", b'{"text": ""}', "this one is 0"),
        ("a.jsonl", b'{"text": "\\ud800"}', "lone surrogate"),
        ("a.jsonl", b'{"text": "a", "split": "dev"}', "split should be train or test"),
        ("a.jsonl", b'{"text": "a", "split": "Test"}', "none of the 1 messages"),
        ("a.jsonl", b'{"text": "a", "split": "test"}\n{"text": "a", "split": "train"}', "in both"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadTasks, match=cause) as refusal:
        load_messages("train", tmp_path / name)
    assert str(refusal.value).isprintable()
