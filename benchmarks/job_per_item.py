"""Round trips the plain RQ way: one job for each."""

import sys

import redis
import rq
from rq.serializers import JSONSerializer

from gaugeblock.submissions import parse_submission
from gaugeblock_workers.kinds import job_for
from gaugeblock_workers.roundtrip import scoring as roundtrip
from gaugeblock_workers.sandbox.jail import Limits

QUEUE = "job-per-item"


def score(submission):
    return roundtrip.score(job_for(parse_submission(submission), Limits())).model_dump()


def rewards(connection, submissions):
    queue = rq.Queue(QUEUE, connection, serializer=JSONSerializer)
    jobs = queue.enqueue_many(
        [queue.prepare_data("benchmarks.job_per_item.score", [item]) for item in submissions]
    )
    return [job.latest_result(timeout=3).return_value["reward"] for job in jobs]


if __name__ == "__main__":
    worker = rq.SimpleWorker([QUEUE], connection=redis.Redis.from_url(sys.argv[1]), serializer=JSONSerializer)
    worker.work(logging_level="WARNING")
