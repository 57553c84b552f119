"""The Celery tasks. Each only prompts a service to look at the database for work."""

import django

from reviewapp.project.celery import app

django.setup()

from reviewapp.schema.fields import Kind  # noqa: E402
from reviewapp.services.common import jobs  # noqa: E402
from reviewapp.services.common.engine import load_engine  # noqa: E402
from reviewapp.services.learning import retraining  # noqa: E402
from reviewapp.services.scoring import pipeline  # noqa: E402

engine = load_engine()


@app.task(name=Kind.DOCUMENTS.value)
def score_documents() -> None:
    pipeline.score_waiting(engine, Kind.DOCUMENTS)


@app.task(name=Kind.IMAGES.value)
def score_images() -> None:
    pipeline.score_waiting(engine, Kind.IMAGES)


@app.task(name=jobs.TRAINING, time_limit=60 * 60)
def train() -> None:
    retraining.train_waiting(engine)
