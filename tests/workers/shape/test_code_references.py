"""A reference that is a program is run as it is, and is not searched as a reply would be."""

from tests.support.shapes import CUBE, HALF, shape

REFERENCES = [
    f'"""For example:\n```python\n{HALF}\n```\n"""\n{CUBE}',
    f"{CUBE}\n# </think>",
    f"# <think>\n{CUBE}",
    f"Here is the part:\n```python\n{CUBE}\n```",
    f"    {CUBE}",
    f'    """\n    ```python\n    {HALF}\n    ```\n    """\n    {CUBE}',
]


def test_fences_and_tags_in_a_program_are_its_own(local):
    results = local.score_many(shape(HALF, reference) for reference in REFERENCES)
    assert [result.reward for result in results] == [0.5] * len(REFERENCES)


def test_a_slip_in_a_program_does_not_put_its_example_in_its_place(local):
    [result] = local.score_many([shape(HALF, f"{REFERENCES[0]}\nprint(")])
    assert result.bad_reference
    assert "SyntaxError" in result.detail
