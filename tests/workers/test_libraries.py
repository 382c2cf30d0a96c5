"""Telling a program's library, and what a service without the build123d extra does with it."""

import importlib.util

import pytest

from gaugeblock_workers.libraries import imports_build123d
from tests.support.designs import design
from tests.support.parts import part
from tests.support.shapes import CUBE, shape

BOX = "from build123d import *\nresult = Box(1, 1, 1)"
without_the_extra = pytest.mark.skipif(bool(importlib.util.find_spec("build123d")), reason="it is installed")


@pytest.mark.parametrize(
    ("code", "imports"),
    [
        ("import build123d", True),
        ("import math, numpy as np, build123d as bd", True),
        ("x = 1; from build123d.topology import Solid", True),
        ("def make():\n\tfrom build123d import (\n\t\tBox)", True),
        ("bd = importlib.import_module('build123d')", True),
        ("# import build123d", False),
        ('"""\nfrom build123d import *\n"""', False),
        ("import build123d_ease", False),
        ("build123d = 1", False),
    ],
)
def test_only_an_import_marks_a_program(code, imports):
    assert imports_build123d(code) == imports


@without_the_extra
def test_naming_it_is_refused_whatever_the_reply(local):
    named = {"language": "build123d"}
    for result in local.score_many([shape(BOX, **named), part("", **named), design(CUBE, **named)]):
        assert (result.status, [error.field for error in result.errors]) == ("invalid", ["language"])
        assert "the build123d extra" in result.detail
        assert not result.bad_reference


@without_the_extra
def test_importing_it_is_a_missing_module(local):
    ours, other = local.score_many([shape(BOX), shape("from build124d import *")])
    assert (ours.reward, ours.outcome, ours.cause) == (0, other.outcome, other.cause)
    assert ours.detail.startswith(other.detail.replace("124", "123"))
    assert "the build123d extra" in ours.detail


@without_the_extra
def test_a_reference_that_imports_it_is_bad(local):
    [result] = local.score_many([shape(CUBE, BOX)])
    assert result.bad_reference
    assert "the build123d extra" in result.detail
