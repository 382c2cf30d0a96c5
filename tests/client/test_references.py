"""A reference's digest, which names its verdicts."""

import pickle

import pytest

from gaugeblock import Reference

FIRST, SECOND = Reference(code="first"), Reference(code="second")


@pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecatedSince20")
@pytest.mark.parametrize("copy", [Reference.model_copy, Reference.copy])
def test_a_changed_copy_has_its_own_digest(copy):
    assert FIRST.digest != SECOND.digest
    changed = copy(FIRST, update={"code": "second"})
    assert (changed.digest, changed, hash(changed)) == (SECOND.digest, SECOND, hash(SECOND))
    assert copy(FIRST).digest == pickle.loads(pickle.dumps(FIRST)).digest == FIRST.digest


def test_a_changed_copy_is_checked():
    with pytest.raises(ValueError, match="exactly one"):
        FIRST.model_copy(update={"step": "text"})
