"""What /metrics counts. Labels are routes, statuses, outcomes and models: never a caller's words."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from starlette.types import Scope

from ...runtime.errors import Damaged
from ...runtime.scheduling.stream import Summary
from ...runtime.synthesizer import Synthesizer

PREFIX = "cosyvoice_lite_"
SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300)
FACTORS = (0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4, 8)


class Metrics:
    def __init__(self, synthesizer: Synthesizer) -> None:
        self.registry = CollectorRegistry()
        self._synthesizer = synthesizer

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(PREFIX + name, about, labels, registry=self.registry)

        def histogram(name: str, about: str, buckets: tuple[float, ...]) -> Histogram:
            return Histogram(PREFIX + name, about, ["model"], buckets=buckets, registry=self.registry)

        self._replies = counter("http_responses", "HTTP responses", "route", "status")
        self._requests = counter("requests", "Speech requests, by any protocol", "model", "outcome")
        self._cache_hits = counter("cache_hits", "Requests answered wholly from the phrase cache", "model")
        self._audio = counter("audio_seconds", "Audio delivered", "model")
        self._work = counter("work_seconds", "Time spent in each stage of a model", "model", "stage")
        self._queue = histogram("queue_seconds", "Wait before work began", SECONDS)
        self._first_audio = histogram("first_audio_seconds", "Time to a request's first audio", SECONDS)
        self._factor = histogram("real_time_factor", "Seconds taken for a second of uncached audio", FACTORS)
        ProcessCollector(registry=self.registry)
        self.registry.register(self)
        synthesizer.listeners.append(self._spoke)

    def replied(self, scope: Scope, status: int) -> None:
        self._replies.labels(getattr(scope.get("route"), "path", "other"), status).inc()

    def collect(self) -> Iterator[GaugeMetricFamily]:
        scheduler = self._synthesizer.scheduler
        yield GaugeMetricFamily(
            PREFIX + "requests_under_way", "Requests queued or speaking", scheduler.requests
        )
        memory = GaugeMetricFamily(
            PREFIX + "model_loaded_bytes", "Estimated memory of a model", labels=["model"]
        )
        usable = GaugeMetricFamily(PREFIX + "model_usable", "1, or 0 for a damaged model", labels=["model"])
        loaded = scheduler.loaded()
        for name, model in self._synthesizer.models.scan().items():
            memory.add_metric([name], loaded.get(name, 0))
            usable.add_metric([name], not isinstance(model, Damaged))
        yield from (memory, usable)

    def _spoke(self, summary: Summary) -> None:
        model = summary.voice.partition("/")[0]
        self._requests.labels(model, summary.outcome).inc()
        for stage, seconds in summary.stages.items():
            self._work.labels(model, stage).inc(seconds)
        if not summary.audio_seconds:
            return
        self._audio.labels(model).inc(summary.audio_seconds)
        self._queue.labels(model).observe(summary.queue_seconds)
        self._first_audio.labels(model).observe(summary.first_audio_seconds)
        if summary.outcome == "done" and summary.cached:
            self._cache_hits.labels(model).inc()
        elif summary.outcome == "done":
            self._factor.labels(model).observe(summary.seconds / summary.audio_seconds)
