"""Its judge. A reply can make it go wrong, as a faulty scorer would."""

from typing import Literal

from gaugeblock import Result
from gaugeblock.replies import reply_text
from gaugeblock_workers.jobs import TextJob
from gaugeblock_workers.judges import KnownAnswer, TextJudge


class ToyJob(TextJob):
    kind: Literal["toy"] = "toy"
    reply: str
    word: str


class ToyJudge(TextJudge):
    job = ToyJob
    scorers = ("1",)
    known_answers = (KnownAnswer({"kind": "toy", "completion": "ab", "spec": "abcd"}, 0.5),)

    @classmethod
    def job_for(cls, submission, limits):
        return ToyJob(reply=reply_text(submission.completion), word=submission.spec)

    def score(self, job):
        share = sum(letter in job.reply for letter in job.word) / len(job.word)
        metrics = {"length": float("nan") if job.reply == "NaN" else len(job.reply)}
        return Result(
            kind="toy", status="scored", scorer="1", reward=share, outcome="partial", metrics=metrics
        )
