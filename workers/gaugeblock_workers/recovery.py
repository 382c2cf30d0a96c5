"""Putting the work of dead workers back on its queue, in seconds where RQ's own sweep takes minutes."""

import logging
import time

import redis
import rq
from rq import worker_registration

from gaugeblock_workers import broker
from gaugeblock_workers.jobs import LANES

log = logging.getLogger(__name__)

_STRANDED_SECONDS = 4
_PUT_BACK = """
if redis.call('LREM', KEYS[1], 1, ARGV[1]) > 0 and redis.call('EXISTS', KEYS[3]) == 1 then
    return redis.call('LPUSH', KEYS[2], ARGV[1])
end
"""


class Sweeper:
    def __init__(self, connection: redis.Redis) -> None:
        self._connection = connection
        self._queues = [broker.queue_for(lane, connection) for lane in LANES]
        self._put_back = connection.register_script(_PUT_BACK)
        self._first_seen: dict[str, dict[str, float]] = {}

    def sweep(self) -> None:
        for queue in self._queues:
            self._rescue_stranded(queue)
        # This lock only ever expires, so a sweeper that is killed holds nobody up.
        if not self._connection.set(broker.SWEEP_KEY, 1, nx=True, ex=2):
            return
        now, _ = self._connection.time()
        for queue in self._queues:
            started = queue.started_job_registry
            self._connection.delete(started.cleanup_lock_key)  # RQ's own would last five minutes
            started.cleanup(now)
            queue.failed_job_registry.cleanup(now)
            worker_registration.clean_worker_registry(queue)
        if dead := broker.read_slots(self._connection)[1]:
            self._connection.hdel(broker.SLOTS_KEY, *dead)

    def _rescue_stranded(self, queue: rq.Queue) -> None:
        """Jobs whose worker died between taking them and starting them."""
        now, before = time.monotonic(), self._first_seen.get(queue.name, {})
        taken = {job_id: before.get(job_id, now) for job_id in queue.intermediate_queue.get_job_ids()}
        self._first_seen[queue.name] = taken
        for job_id, since in taken.items():
            keys = [queue.intermediate_queue_key, queue.key, rq.job.Job.key_for(job_id)]
            if now - since > _STRANDED_SECONDS and self._put_back(keys, [job_id]):
                log.warning("put back a job that was taken but never started", extra={"job": job_id})
