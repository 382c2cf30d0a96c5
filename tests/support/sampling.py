"""Long sets are sampled, unless pytest is given --full."""

import random
from collections import defaultdict
from itertools import chain, zip_longest

import pytest

FULL = False  # set by conftest, before any test module is imported


def sized(quick, full):
    """`full` under --full, and otherwise `quick`."""
    return full if FULL else quick


def sampled(cases, n, family=lambda case: None):
    """All of `cases` under --full. Otherwise the same `n` in every run, in their order.

    Families are drawn from in turn, and each is met even if that takes more than `n`.
    """
    cases = list(cases)
    assert cases, "there is nothing to sample"
    if FULL:
        return cases
    families, rng = defaultdict(list), random.Random(0)
    for index, case in enumerate(cases):
        families[family(case)].append(index)
    turns = zip_longest(*(rng.sample(members, len(members)) for members in families.values()))
    drawn = [index for index in chain(*turns) if index is not None]
    return [cases[index] for index in sorted(drawn[: max(n, len(families))])]


def full_only(*values, **options):
    """A parameter that runs only under --full."""
    return pytest.param(*values, marks=pytest.mark.full, **options)
