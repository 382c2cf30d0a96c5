import pytest

from tests.support.commands import gaugeblock, write_rows


@pytest.fixture
def score(embedded):
    return lambda *arguments: gaugeblock("score", *arguments, "--url", embedded.url)


@pytest.fixture
def results_of(score, tmp_path):
    """Scores rows, and returns the path of their results."""

    def scored(rows, *options, name="results"):
        out = tmp_path / f"{name}.jsonl"
        score(write_rows(tmp_path / f"{name}-answers.jsonl", rows), "--out", out, *options)
        return out

    return scored
