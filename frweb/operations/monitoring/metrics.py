"""The whole site's figures in Prometheus's format. Every web process gives the same answer."""

import itertools
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping

from django.conf import settings
from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from frweb.jobs.selectors import workers
from frweb.operations.monitoring import health, selectors, traffic


def exposition() -> bytes:
    return generate_latest(_Site())


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        working = {check.name: not check.problem for check in health.check_all()}
        yield _gauge("service_up", "1 if the service works.", "service", working)
        free = shutil.disk_usage(settings.DATA_DIR).free
        yield GaugeMetricFamily("frweb_disk_free_bytes", "Room in this machine's data folder.", free)
        yield from _work()
        yield from _requests(traffic.totals())


def _work() -> Iterator[Metric]:
    listed = workers()
    states = Counter(("busy" if each.job else "idle") if each.is_alive else "silent" for each in listed)
    yield _gauge("workers", "Workers.", "state", {name: states[name] for name in ("idle", "busy", "silent")})
    queues = selectors.queues(listed)
    yield _gauge("queue_depth", "Jobs that wait.", "queue", {each.name: each.waiting for each in queues})
    ages = {each.name: each.longest_wait.total_seconds() for each in queues}
    yield _gauge("queue_age_seconds", "How long the oldest has waited.", "queue", ages)
    takers = {each.name: each.workers for each in queues}
    yield _gauge("queue_workers", "Live workers that take the queue.", "queue", takers)
    yield _gauge("jobs", "Jobs on record.", "state", selectors.jobs_by_state())
    recent = GaugeMetricFamily("frweb_recent_jobs", "Ended, of the last day's.", labels=["kind", "outcome"])
    for row, outcome in itertools.product(selectors.recent_jobs(), ("done", "failed", "cancelled")):
        recent.add_metric([row["kind"], outcome], row[outcome])
    yield recent


def _requests(totals: dict[str, int]) -> Iterator[Metric]:
    counts = CounterMetricFamily("frweb_requests", "Requests.", labels=["route", "method", "status"])
    times = HistogramMetricFamily("frweb_request_seconds", "Time until the answer starts.", labels=["route"])
    bounds = [*map(str, traffic.BUCKET_SECONDS), "+Inf"]
    for key, amount in sorted(totals.items()):
        figure, *labels = key.split()
        if figure == "count":
            counts.add_metric(labels, amount)
        elif figure == "microseconds":
            each = (totals.get(f"bucket {labels[0]} {index}", 0) for index in range(len(bounds)))
            times.add_metric(labels, list(zip(bounds, itertools.accumulate(each), strict=True)), amount / 1e6)
    yield from (counts, times)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"frweb_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
