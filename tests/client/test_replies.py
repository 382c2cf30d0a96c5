import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock.replies import between_tags, extract_code, reply_text

RAW = object()  # the whole reply is taken, backticks and all
CODE = "a = 1\n\nb = 2"

anything = st.text(st.characters(exclude_categories=()))
prose = st.text(st.characters(exclude_characters="`<\r\ufeff"))
programs = st.lists(st.from_regex(r"[a-z]{1,5} = [0-9]{1,3}", fullmatch=True), min_size=1).map("\n".join)
fence_soup = st.lists(
    st.sampled_from(["```", "`", "python", "py", "bash", "\n", "\r\n", " ", "x", "<think>", "</think>"])
).map("".join)


@pytest.mark.parametrize(
    ("reply", "auto", "cad_spec"),
    [
        (CODE, CODE, CODE),
        (f"Here:\n```python\n{CODE}\n```\nDone.", CODE, CODE),
        (f"Here: ```python  \n{CODE}``` done", CODE, CODE),
        (f"```\n{CODE}\n```", CODE, CODE),
        (f"````python\n{CODE}\n````", CODE, CODE),
        (f"Wrap it in ``` fences:\n```python\n{CODE}\n```", CODE, CODE),
        ("  ```python\n  a = 1\n\n  b = 2\n  ```", CODE, CODE),
        ("```python\r\n  a = 1\r\n\r\n  b = 2\r\n```", CODE, "a = 1\r\n\r\n  b = 2"),
        (f"```python\nc = 3\n```\n```python\n{CODE}\n```", CODE, CODE),
        ("```python\na = 1\n```\n```python\nb = 2\n```", "a = 1", "a = 1"),
        (f"```python\n{CODE}\n```\n```python\nmuch_longer_but_unclosed = 1", CODE, CODE),
        *((f"```{tag}\n{CODE}\n```", CODE, RAW) for tag in ("py", "Python", "python3", "CadQuery")),
        (f"```bash\npip install x\n```\nThen:\n```python\n{CODE}\n```", CODE, "Then:"),
        (f"<think>```python\n{CODE}\nc = 3\n```</think>```python\n{CODE}\n```", CODE, f"{CODE}\nc = 3"),
        (f"so</think>\n{CODE}", CODE, RAW),
        (f"\ufeff{CODE}", CODE, RAW),
        (f"```python\n{CODE}", "", RAW),
        (f"<think>```python\n{CODE}\n```", "", CODE),
        (f"```python c = 3\n{CODE}\n```", "", RAW),
        ("", "", ""),
    ],
)
def test_extraction_under_both_rules(reply, auto, cad_spec):
    assert extract_code(reply).code == auto
    assert extract_code(reply, "cad-spec").code == (reply if cad_spec is RAW else cad_spec)


@pytest.mark.parametrize("reply", ["```python\na = 1", "<think>hm", "<think>a</think><think>b"])
def test_a_reply_that_never_closes_looks_cut_off(reply):
    assert "cut off" in extract_code(reply).why_empty


@given(prose, programs, prose, st.sampled_from(["auto", "cad-spec"]))
def test_prose_around_a_block_changes_nothing(before, code, after, extraction):
    assert extract_code(f"{before}\n```python\n{code}\n```\n{after}", extraction).code == code


@given(fence_soup, programs)
def test_nothing_before_the_end_of_reasoning_counts(reasoning, code):
    assert extract_code(f"{reasoning}</think>```python\n{code}\n```").code == code


@given(fence_soup | anything)
def test_line_ends_change_nothing(reply):
    unix = reply.replace("\r", "")
    assert extract_code(unix.replace("\n", "\r\n")) == extract_code(unix)


@pytest.mark.parametrize("unit", ["`", "```a", "``` ", " ", "\n```b\n", "<think>", "\t\n"])
def test_a_megabyte_of_fence_parts_holds_no_code(unit):
    # A pattern that backtracked would never return from these.
    soup = unit * (2**20 // len(unit))
    for extraction in ("auto", "cad-spec"):
        assert extract_code(soup, extraction).code in ("", soup.strip())
        cut_off = (unit, extraction) == ("<think>", "auto")
        assert extract_code(f"```python\n{CODE}\n```\n{soup}", extraction).code == ("" if cut_off else CODE)


def test_only_the_last_assistant_message_is_the_reply():
    blocks = [{"type": "text", "text": "c"}, {"type": "image"}, {"type": "text", "text": "d"}]
    chat = [
        {"role": "user", "content": "a"},
        {"role": "assistant", "content": "b"},
        {"role": "assistant", "content": blocks},
        {"role": "tool", "content": "e"},
    ]
    assert reply_text(chat) == "c\nd"
    assert reply_text(chat, "cad-spec") == "a\nb\nc\nd\ne"
    assert (
        reply_text(chat[:1]) == reply_text(None) == reply_text([{"role": "assistant", "content": None}]) == ""
    )


@given(anything, anything.filter(lambda text: "<code>" not in text), prose)
def test_a_tagged_payload_comes_back_untouched(before, payload, after):
    assert between_tags(f"{before}<code>{payload}</code>{after}", "code") == payload


@pytest.mark.parametrize("reply", [" a ", "<code>a", "a</code>", "</code>a<code>", "<text>a</text>"])
def test_without_a_pair_of_tags_the_whole_reply_counts(reply):
    assert between_tags(reply, "code") == reply
