"""Prometheus metrics."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from gaugeblock import Result
from gaugeblock_service.queues.base import Health
from gaugeblock_workers.jobs import LANES, Lane

_SECONDS = (0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 100, 300)
RELEASED_LANE_NAMES: dict[Lane, str] = {"program": "cad", "text": "roundtrip"}
"""What two gauges, and `queued` in /info, called the queues when they were released."""


class Metrics(Collector):
    def __init__(self, health: Callable[[], Health]) -> None:
        self._health = health
        self.registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"gaugeblock_{name}", meaning, labels, registry=registry)

        def seconds(name: str, meaning: str) -> Histogram:
            return Histogram(
                f"gaugeblock_{name}_seconds", meaning, ["kind"], registry=registry, buckets=_SECONDS
            )

        self.requests = counter("requests", "HTTP requests.", "route", "status", "caller")
        self.cache_hits = counter("cache_hits", "Results served from a finished verdict.")
        self.joins = counter("joins", "Submissions that joined equal work in flight.")
        self.withdrawn = counter("withdrawn", "Work that left the queue since nobody awaited it.", "caller")
        self._results = counter("results", "Results handed out.", "kind", "status", "outcome", "caller")
        self._waits = seconds("wait", "Time from admission to verdict, less run time.")
        self._runs = seconds("run", "Time spent scoring.")

    def count(self, result: Result, caller: str) -> None:
        self._results.labels(result.kind or "", result.status, result.outcome or "", caller).inc()
        if result.cached:
            self.cache_hits.inc()

    def time(self, result: Result) -> None:
        self._waits.labels(result.kind).observe(result.timing.queued_ms / 1000)
        self._runs.labels(result.kind).observe(result.timing.run_ms / 1000)

    def collect(self) -> Iterator[Metric]:
        health = self._health()
        for name, released, meaning, values in (
            ("unfinished_jobs", "queue_depth", "Jobs not yet finished.", health.depth),
            (
                "ready_slots",
                "live_slots",
                "Slots that are ready.",
                {n: len(health.slots_for(n)) for n in LANES},
            ),
        ):
            yield _gauge(name, meaning, {lane: values.get(lane, 0) for lane in LANES})
            yield _gauge(
                released, meaning, {RELEASED_LANE_NAMES[lane]: values.get(lane, 0) for lane in LANES}
            )
        restarts = CounterMetricFamily("gaugeblock_restarts", "Processes replaced.", labels=["part"])
        for part in ("worker", "builder", "inspector", "reused"):
            restarts.add_metric([part], health.events.get(f"{part}_restarts", 0))
        retries = CounterMetricFamily("gaugeblock_retries", "Work that was done again.", labels=["what"])
        for what, event in (("fork", "reruns"), ("job", "job_retries"), ("enqueue", "requeues")):
            retries.add_metric([what], health.events.get(event, 0))
        prepared = CounterMetricFamily(
            "gaugeblock_references_prepared",
            "References prepared by a slot.",
            health.events.get("references", 0),
        )
        drawings = CounterMetricFamily("gaugeblock_drawings", "Drawings attempted.", labels=["outcome"])
        for outcome, event in (("drawn", "drawings"), ("failed", "failed_drawings")):
            drawings.add_metric([outcome], health.events.get(event, 0))
        reuse = CounterMetricFamily(
            "gaugeblock_reuse", "Programs offered to a reused process.", labels=["what"]
        )
        for what in ("ran", "declined", "failed", "checked", "unsteady", "disagreements"):
            reuse.add_metric([what], health.events.get(f"reuse_{what}", 0))
        labels = ["queue", "caller"]
        used = CounterMetricFamily("gaugeblock_slot_seconds", "Slot time used.", labels=labels)
        waiting = GaugeMetricFamily("gaugeblock_waiting_jobs", "Jobs that wait for a slot.", labels=labels)
        for lane, callers in health.usage.items():
            for caller, usage in callers.items():
                used.add_metric([lane, caller], usage.slot_seconds)
                waiting.add_metric([lane, caller], usage.queued)
        yield from (restarts, retries, prepared, drawings, reuse, used, waiting)


def _gauge(name: str, meaning: str, by_queue: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(f"gaugeblock_{name}", meaning, labels=["queue"])
    for queue, value in by_queue.items():
        gauge.add_metric([queue], value)
    return gauge
