"""Prometheus metrics."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from gaugeblock import Result
from gaugeblock_service.queues.base import Health
from gaugeblock_workers.jobs import LANES

_SECONDS = (0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 100, 300)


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
        depth = GaugeMetricFamily("gaugeblock_queue_depth", "Jobs not yet finished.", labels=["queue"])
        slots = GaugeMetricFamily("gaugeblock_live_slots", "Slots that are ready.", labels=["queue"])
        for lane in LANES:
            depth.add_metric([lane], health.depth.get(lane, 0))
            slots.add_metric([lane], len(health.slots_for(lane)))
        restarts = CounterMetricFamily("gaugeblock_restarts", "Processes replaced.", labels=["part"])
        for part in ("worker", "builder", "inspector"):
            restarts.add_metric([part], health.events.get(f"{part}_restarts", 0))
        retries = CounterMetricFamily("gaugeblock_retries", "Work that was done again.", labels=["what"])
        for what, event in (("fork", "reruns"), ("job", "job_retries"), ("enqueue", "requeues")):
            retries.add_metric([what], health.events.get(event, 0))
        prepared = CounterMetricFamily(
            "gaugeblock_references_prepared",
            "References meshed by a slot.",
            health.events.get("references", 0),
        )
        yield from (depth, slots, restarts, retries, prepared)
