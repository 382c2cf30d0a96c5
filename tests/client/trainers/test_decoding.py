import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock import InvalidSubmission
from gaugeblock.trainers.decoding import clean_reply, without_prompt

PROMPT = (
    "[INST] Revise this program , which builds a plate:\n```python\nresult = 1\n```\nand reply. [/INST]\n"
)
TOKENS = ["<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>\n", "<eos>", "<\uff5cend▁of▁sentence\uff5c>"]


@given(st.text(" \t\r\nab<|/"), st.lists(st.sampled_from(TOKENS), max_size=4))
def test_only_trailing_special_tokens_are_removed(reply, tokens):
    assert clean_reply(reply + "".join(tokens)) == reply


@pytest.mark.parametrize("reply", ["a <|im_end|> b", "<text>a</s></text>", "a <b>", "a | b |>"])
def test_text_that_only_resembles_an_ending_stays(reply):
    assert clean_reply(reply) == reply


@pytest.mark.parametrize(
    "decoded",
    [PROMPT, f"<s> {PROMPT}", PROMPT.replace(" ,", ",").replace(" [/", "[/"), PROMPT[20:]],
    ids=["exact", "first token added", "spaces moved", "cut from the left"],
)
@pytest.mark.parametrize("reply", ["", " answer\n", PROMPT + "echoed"])
def test_the_prompt_is_cut_off_however_it_was_decoded(decoded, reply):
    assert without_prompt(decoded + reply, PROMPT) == reply


def test_an_ending_that_recurs_in_the_prompt_is_not_taken_for_its_end():
    assert without_prompt(f"<s>{PROMPT}example{PROMPT}answer", f"{PROMPT}example{PROMPT}") == "answer"


def test_a_query_without_its_prompt_is_refused():
    with pytest.raises(InvalidSubmission, match="end of its prompt"):
        without_prompt("something else", PROMPT)
