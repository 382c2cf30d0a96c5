import json
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import check_reply, extract_code, is_oversize, reply_text

IMPORT = "import cadquery as cq"
BOX = "result = cq.Workplane().box(1, 2, 3)"
RIGHT = f"{IMPORT}\n\n{BOX}"
DRAFT = (
    f"{IMPORT}\n\nside = 9\nblank = cq.Workplane().box(side, side, side)\nresult = blank.edges().fillet(99)"
)
DRILL = "result = result.faces('>Z').hole(0.5)"
ANALYSIS = f"<|channel|>analysis<|message|>Try:\n```python\n{DRAFT}\n```<|end|><|start|>assistant"
ARGUMENTS = json.dumps({"code": RIGHT})


def program(reply, variable=None):
    return extract_code(reply_text(check_reply(reply), "final"), "final", variable).code


def blocks(*codes):
    return "".join(f"Then:\n\n```python\n{code}\n```\n\n" for code in codes)


def assistant(content=None, **fields):
    return {"role": "assistant", "content": content, **fields}


def calling(arguments, content=None):
    call = {"id": "1", "type": "function", "function": {"name": "run", "arguments": arguments}}
    return assistant(content, tool_calls=[call])


TEXTS = {
    "bare": RIGHT,
    "bare, with a special token": f"{RIGHT}<|im_end|>\n",
    "bare, after a prefilled fence": f"{RIGHT}\n```",
    "backticks": blocks(RIGHT),
    "tildes": f"Here:\n~~~python\n{RIGHT}\n~~~\nDone.",
    "untagged tildes": f"~~~~\n{RIGHT}\n~~~~",
    "a fence within a line": f"Here: ```python\n{RIGHT}``` and done",
    "a title": f'```Python title="box.py"\n{RIGHT}\n```',
    "braces": f"```{{.python}}\n{RIGHT}\n```",
    "a stray fence": f"{blocks(RIGHT)}```\n",
    "fences in prose": f"I use ``` or ~~~ fences, ~~not~~ tags.\n{blocks(RIGHT)}",
    "windows": "\ufeff" + blocks(RIGHT).replace("\n", "\r\n"),
    "in a list": "1. Run:\n\n" + textwrap.indent(f"```python\n{RIGHT}\n```", "    ") + "\n2. Done",
    "on a bullet": "- ~~~py\n" + textwrap.indent(f"{RIGHT}\n~~~", "  "),
    "only the fence is indented": f"1. Run:\n   ```python\n{RIGHT}\n   ```",
    "quoted": "> ```python\n> " + RIGHT.replace("\n\n", "\n>\n> ") + "\n> ```",
    "answer": f"Sure.\n<answer>\n{RIGHT}\n</answer>\nBye.",
    "answer with a fence": f"{blocks(DRAFT)}<answer>```python\n{RIGHT}\n```</answer>{blocks(DRAFT)}",
    "the last answer": f"<answer>{DRAFT}</answer> No: <answer>{RIGHT}</answer>",
    "answer, stopped at its tag": f"Sure. <answer>{RIGHT}",
    "an answer in words": f"{blocks(RIGHT)}<answer>See above.</answer>",
    "code": f"I put it in <code> tags: <code>{RIGHT}</code>",
    "code in an answer": f"<answer><code>\n{RIGHT}\n</code></answer>",
    "code around a fence": f"<code>\n```python\n{RIGHT}\n```\n</code>",
    "html": f'<pre><code class="language-python">{RIGHT}\n</code></pre> It sets <code>result</code>.',
    "code in a sentence": f"{blocks(RIGHT)}Here <code>result = cq.Workplane()</code> starts it.",
    "think": f"<think>{blocks(DRAFT)}</think>{blocks(RIGHT)}",
    "thinking": f"<thinking>{blocks(DRAFT)}</thinking>{RIGHT}",
    "harmony": f"{ANALYSIS}<|channel|>final<|message|>{blocks(RIGHT)}<|return|>",
    "harmony, bare": f"{ANALYSIS}<|channel|>final<|message|>{RIGHT}<|return|>",
    "harmony without tokens": f"analysisWe try {blocks(DRAFT)}assistantfinal{RIGHT}",
    "harmony's call": f"{ANALYSIS}<|channel|>commentary to=functions.run json<|message|>{ARGUMENTS}<|call|>",
    "a call as text": f'<tool_call>\n{{"name": "run", "arguments": {ARGUMENTS}}}\n</tool_call>',
    "an XML call": f"<tool_call><function=run><parameter=code>\n{RIGHT}\n</parameter></function></tool_call>",
    "a marked call": f'[TOOL_CALLS][{{"name": "run", "arguments": {ARGUMENTS}}}]',
    "JSON": json.dumps({"explanation": "It calls cq.Workplane once.", "cadquery_code": RIGHT}),
    "fenced JSON": f"```json\n{ARGUMENTS}\n```",
    "a correction": blocks(DRAFT, RIGHT),
    "a correction of what does not compile": blocks(DRAFT.replace("side)", "side"), RIGHT),
    "a correction without its import": blocks(DRAFT, BOX),
    "a draft left open": f"```python\n{DRAFT}\n```python\n{RIGHT}\n```",
    "an install": f"```\npip install cadquery\n```\n{blocks(RIGHT)}```bash\npython box.py\n```",
    "its output": f"{blocks(RIGHT)}```\nVolume = 6.0\n```",
    "its use": blocks(RIGHT, "show_object(result)", f"{IMPORT}\ncq.exporters.export(result, 'a.step')"),
    "its use, cut off": f"{blocks(RIGHT)}```python\nshow_object(res",
    "other sizes": blocks(RIGHT, "r = 5\nside = 3"),
    "an elision": blocks(RIGHT, "result = cq.Workplane().box(...)", ".faces('>Z')"),
}
MESSAGES = {
    "a message": assistant(blocks(RIGHT)),
    "parts": [assistant([{"type": "text", "text": "```python"}, {"type": "text", "text": f"{RIGHT}\n```"}])],
    "parts alone": [{"type": "text", "text": blocks(RIGHT)}, {"type": "image_url", "image_url": {}}],
    "reasoning parts": [
        assistant(
            [
                {"type": "text", "text": RIGHT},
                {"type": "reasoning_text", "text": blocks(DRAFT)},
                {"text": blocks(DRAFT), "thought": True},
            ]
        )
    ],
    "a call": [calling(ARGUMENTS, "I will build it.")],
    "a call with an object": [calling({"path": "box.py", "content": RIGHT})],
    "a call with bare code": [calling(RIGHT)],
    "a call with a fence": [calling({"script": f"```python\n{RIGHT}\n```"})],
    "a call after a draft": [calling(ARGUMENTS, blocks(DRAFT))],
    "an older call": [assistant(function_call={"name": "run", "arguments": ARGUMENTS})],
    "a tool_use part": [assistant([{"type": "tool_use", "name": "run", "input": {"code": RIGHT}}])],
    "output items": [{"type": "reasoning", "summary": []}, {"type": "function_call", "arguments": ARGUMENTS}],
    "an episode": [
        calling({"code": DRAFT}),
        {"role": "tool", "content": blocks(DRAFT)},
        calling(ARGUMENTS),
        {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
        calling({"code": "print(result.val().Volume())"}),
        {"role": "tool", "content": "6"},
        assistant("It is built, and the\nresult = a box."),
    ],
    "a second turn": [assistant(blocks(DRAFT)), {"role": "user", "content": "No."}, assistant(RIGHT)],
}


@pytest.mark.parametrize("name", [*TEXTS, *MESSAGES])
def test_the_program_is_found(name):
    found = program((TEXTS | MESSAGES)[name])
    assert found.split("\n") in (RIGHT.split("\n"), [IMPORT, BOX])


@pytest.mark.parametrize(
    "steps",
    [
        (IMPORT, BOX, DRILL),
        ("a, b = 1, 2", "c = a + b", "result = cq.Workplane().box(a, b, c)"),
        (
            "places = []",
            "for x in (1, 2):\n    places.append((x, 0))",
            "result = cq.Workplane().polyline(places)",
        ),
        ("sizes = {}", "sizes['a'] = 1", "result = cq.Workplane().sphere(sizes['a'])"),
        ("def make():\n    return cq.Workplane().sphere(a)", "a = 1", "result = make()"),
        ("a = 1", "def make(b=2):\n    return cq.Workplane().box(a, b, 1)\nresult = make()"),
        ("axis = 'Z'", "result = cq.Workplane().box(1, 1, 1).faces(f'>{axis}').hole(0.5)"),
        ("from math import *", "result = cq.Workplane().sphere(pi)"),
        ("plate = cq.Workplane().box(1, 2, 3)", "plate = plate.faces('>Z').hole(0.5)", "show_object(plate)"),
        ("result = (\n    cq.Workplane()", "    .box(1, 2, 3)\n)"),
        ("result = cq.Assembly()", "result.add(cq.Workplane().sphere(1))"),
        ("from build123d import *", "result = Box(1, 2, 3)", "result -= Cylinder(0.2, 9)"),
        (
            "from build123d import *",
            "with BuildPart() as p:\n    Box(1, 2, 3)",
            "    Hole(0.2)",
            "result = p.part",
        ),
        ("from build123d import *\nwith BuildPart() as p:\n    Box(1, 2, 3)", "result = p.part"),
    ],
)
def test_a_program_in_several_blocks_is_joined(steps):
    assert program(blocks(*steps)) == "\n".join(steps)


def test_a_correction_borrows_only_what_it_needs_from_the_draft():
    correction = "result = blank.edges().fillet(1)"
    draft = (
        f"{DRAFT}\nprint(result.val().Volume())\nshow_object(result)\ncq.exporters.export(result, 'a.stl')"
    )
    assert program(blocks(draft, correction)) == DRAFT.replace("99", "1")


@pytest.mark.parametrize(
    "last",
    [
        f"{IMPORT}\nplate = cq.Workplane().sphere(1)\nshow_object(plate)",
        f"{IMPORT}\nsolid = cq.Workplane().sphere(1)",
        f"{IMPORT}\nif __name__ == '__main__':\n    result = cq.Workplane().sphere(1)",
        f"{IMPORT}\nresult: cq.Workplane = cq.Workplane().sphere(1)",
        "from build123d import *\nwith BuildPart():\n    Box(1, 1, 1)",
        f"{IMPORT}\nresult = cq.Workplane(.sphere(1)",
        f"{IMPORT}\nsize = (1\nresult = cq.Workplane().sphere(size)",
        f"{IMPORT}\nresult = 1 / 0",
    ],
)
def test_the_last_candidate_is_judged_even_if_it_is_broken(last):
    assert program(blocks(RIGHT, last)) == last


def test_a_correction_may_only_drop_lines_but_a_walk_through_corrects_nothing():
    whole = f"{RIGHT}\n{DRILL}\nresult = result.edges().fillet(0.1)"
    assert program(blocks(whole, RIGHT)) == RIGHT
    assert program(blocks(whole, BOX)) == RIGHT.replace("\n\n", "\n")
    assert program(blocks(whole, BOX, DRILL)) == whole


def test_the_named_variable_marks_the_program():
    first, second = "body = cq.Workplane().sphere(1)", "other = cq.Workplane().sphere(2)"
    assert program(blocks(first, second), "body") == first


def test_what_looks_like_markup_in_a_program_stays():
    code = f'# <answer> and ``` are text\nnote = "``` <code>x = 1</code>"\n{BOX}'
    assert program(blocks(code)) == program([calling({"code": code})]) == code
    assert program("<code>\nresult = a.faces(&quot;&gt;Z&quot;)</code>") == 'result = a.faces(">Z")'


@pytest.mark.parametrize(
    "reply",
    [
        f"{blocks(RIGHT)}No:\n```python\n{IMPORT}\nresult = cq.Work",
        f"{blocks(RIGHT)}No:\n```python\n",
        f"~~~python\n{RIGHT}",
        f"<think>{blocks(RIGHT)}",
        f"<|channel|>analysis<|message|>{blocks(RIGHT)}",
        f"analysisWe need {blocks(RIGHT)}",
        f'{blocks(RIGHT)}<tool_call>{{"arguments": {ARGUMENTS[:-9]}',
        [calling(ARGUMENTS[:-9], blocks(RIGHT))],
        [calling(ARGUMENTS), {"role": "tool", "content": "ok"}, assistant("<think>Hm")],
    ],
)
def test_a_reply_that_is_cut_off_does_not_fall_back_on_its_draft(reply):
    found = extract_code(reply_text(reply, "final"), "final")
    assert (found.code, found.cut_off) == ("", True)


def test_only_the_assistant_s_last_turn_counts():
    asked = {"role": "user", "content": blocks(RIGHT)}
    assert program([asked]) == program([asked, calling({"query": "boxes"})]) == ""
    assert program([assistant(blocks(RIGHT)), asked, assistant("")]) == ""


def test_tool_calls_count_towards_the_size_of_a_reply():
    assert is_oversize(reply_text([calling({"code": "#" * MAX_MODEL_TEXT_BYTES + RIGHT})], "final"))


UNITS = [
    *(
        "`",
        "~",
        "```a",
        "``` ",
        "\n```\n",
        "\n```\na=(\n```\n",
        "\n~~~py\n a\n~~~\n",
        "> ",
        "\n",
        "```py a``` ",
    ),
    *("<code>", "<code>a=1</code>\n", "<answer>", "</answer>", "<code ", "<tool_call>{}</tool_call>", "<"),
    *("<|message|>", "<|channel|>final<|message|>", "<|end|>", "<parameter=a>", "[", "{", '{"a":', "&lt;"),
    *(
        '"',
        "'''",
        '"\\',
        "f'{",
        "for ",
        "lambda ",
        "a=",
        "a.",
        "a;",
        "(",
        "as ",
        " ",
        "a",
        "def a():a\n",
        "@a\n",
    ),
]
SOUP = st.lists(st.sampled_from([*UNITS, BOX, "\n```python\n", "\n```\n", "import ", "from ", "\\\n", "\r"]))


@pytest.mark.parametrize("unit", UNITS)
def test_the_work_grows_no_faster_than_the_reply(unit):
    def calls(size):
        soup, made = unit * (size // len(unit)), []
        sys.setprofile(lambda *_: made.append(None))
        try:
            program(soup), program(blocks(RIGHT, soup, DRILL))
        finally:
            sys.setprofile(None)
        return len(made)

    assert calls(4000) < 4.5 * calls(1000)


@pytest.mark.full
@pytest.mark.parametrize("unit", UNITS)
def test_a_megabyte_of_markup_is_read(unit):
    # A pattern that backtracked would never return from these.
    soup = unit * (2**20 // len(unit))
    assert len(program(soup)) <= len(soup)
    assert program(blocks(RIGHT, soup[:100_000], DRAFT)) in ("", DRAFT) or "```" in unit


json_values = st.recursive(
    st.none() | st.integers() | SOUP.map("".join),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["type", "text", "function", "arguments", "code"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


@given(SOUP.map("".join), SOUP.map("".join), json_values, json_values)
def test_no_reply_raises(first, second, part, calls):
    assert isinstance(program(first), str)
    assert isinstance(program(blocks(first, second, first)), str)
    assert isinstance(program([assistant([part, first], tool_calls=calls)]), str)
