"""Third-party answers, posted over HTTP and scored by RQ workers."""

import pytest

from gaugeblock import Client
from tests.support.samples import cad, fresh, shared_rows


@pytest.mark.parametrize("extraction", ["auto", "cad-spec"])
def test_recorded_answers_get_their_recorded_verdicts(rq, extraction):
    rows = shared_rows("cad/recorded-answers.jsonl")
    with Client(rq.url) as client:
        results = client.score_many(
            cad(row["completion"], spec=row["spec"], extraction=extraction) for row in rows
        )
    got = [(bool(result.metrics["built"]), sorted(result.failed_checks), result.reward) for result in results]
    assert got == [(row["built"], sorted(row["failed"]), row["reward"]) for row in rows]


@pytest.mark.parametrize("scorer", ["0.4.0", "0.5.0"])
def test_hard_programs_get_their_rewards_and_harm_nothing(rq, scorer):
    rows = shared_rows("cad/hard-programs.jsonl")
    results = rq.batch([cad(row["completion"], spec=row["spec"], scorer=scorer) for row in rows])
    for row, result in zip(rows, results, strict=True):
        assert result["reward"] == row["reward"], (row["name"], result["detail"])
        assert result["outcome"] in row["outcomes"], (row["name"], result["detail"])
    assert [result["reward"] for result in rq.batch([fresh(scorer=scorer) for _ in range(4)])] == [1] * 4
