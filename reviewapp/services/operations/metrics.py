"""Prometheus metrics. Most are read from the database, so they cover workers on every machine."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone
from prometheus_client import Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from reviewapp.models import Project, State
from reviewapp.services.common import jobs
from reviewapp.services.gate import audit_sampling
from reviewapp.services.projects import live_versions, status

REQUESTS = Histogram(
    "reviewapp_request_seconds",
    "Time to answer a request, in this web process",
    ["route", "status"],
    buckets=(0.01, 0.05, 0.2, 1, 5),
)


def as_text(projects: QuerySet[Project]) -> bytes:
    return generate_latest(DatabaseCollector(projects)) + generate_latest()


@dataclass
class DatabaseCollector:
    projects: QuerySet[Project]

    def collect(self) -> Iterator[Metric]:
        items = _gauge("items", "Items in each state", "project", "state")
        wait = _gauge("next_queued_seconds", "How long the next file to read has waited", "project")
        waiting = _gauge("open_audits", "Audits that wait for a reviewer", "project")
        share = _gauge("certified_share", "Share of items that the gate certifies", "project")
        alive = _gauge(
            "alive", "1 if a process is running for this job, and able to do it", "job_name"
        )
        for project in self.projects:
            for state, count in status.count_states(project).items():
                items.add_metric([project.slug, state], count)
            first = project.items.filter(state=State.QUEUED).order_by("turn", "id").first()
            seconds = (timezone.now() - first.received_at).total_seconds() if first else 0
            wait.add_metric([project.slug], seconds)
            waiting.add_metric([project.slug], audit_sampling.open_audits(project).count())
            calibration = live_versions.calibration_of(live_versions.live(project))
            share.add_metric([project.slug], live_versions.certificate(calibration).untouched)
        for job in (*jobs.JOBS, jobs.SEARCH, jobs.SWEEPING):
            alive.add_metric([job], not jobs.problem_with(job))
        yield from (items, wait, waiting, share, alive)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"reviewapp_{name}", meaning, labels=labels)
