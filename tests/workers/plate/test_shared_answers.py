"""Third-party answers, posted over HTTP and scored by RQ workers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gaugeblock import Client
from tests.support.samples import cad, fresh, shared_rows
from tests.support.sampling import full_only, sampled


@pytest.mark.parametrize("extraction", ["auto", "cad-spec"])
def test_recorded_answers_get_their_recorded_verdicts(rq, extraction):
    rows = shared_rows("cad/recorded-answers.jsonl")
    rows = sampled(rows, 60, family=lambda row: (row["built"], *sorted(row["failed"])))
    with Client(rq.url) as client:
        results = client.score_many(
            cad(row["completion"], spec=row["spec"], extraction=extraction) for row in rows
        )
    got = [(bool(result.metrics["built"]), sorted(result.failed_checks), result.reward) for result in results]
    assert got == [(row["built"], sorted(row["failed"]), row["reward"]) for row in rows]


@pytest.mark.parametrize(
    ("scorer", "hurried"), [("0.4.0", True), full_only("0.4.0", False), full_only("0.5.0", False)]
)
def test_hard_programs_get_their_rewards_and_harm_nothing(rq, impatient, scorer, hurried):
    def score(row):
        server = impatient if hurried and "timeout" in row["outcomes"] else rq
        return server.score(cad(row["completion"], spec=row["spec"], scorer=scorer))

    rows = shared_rows("cad/hard-programs.jsonl")
    assert len(rows) == 14
    with ThreadPoolExecutor(len(rows)) as pool:
        results = list(pool.map(score, rows))
    for row, result in zip(rows, results, strict=True):
        assert result["reward"] == row["reward"], (row["name"], result["detail"])
        assert result["outcome"] in row["outcomes"], (row["name"], result["detail"])
    assert [result["reward"] for result in rq.batch([fresh(scorer=scorer) for _ in range(4)])] == [1] * 4
