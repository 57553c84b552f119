"""The Celery app. Its messages carry no work; they wake a worker to look at the database."""

import os

from celery import Celery
from celery.signals import setup_logging, task_prerun
from django.conf import settings
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewapp.project.settings")

# Celery does this for forked processes only. Without it, a worker outlives no database restart.
task_prerun.connect(close_old_connections)
# With any receiver here, Celery leaves logging as Django's settings have it.
setup_logging.connect(lambda **details: None, weak=False)

app = Celery("reviewapp", include=["worker.tasks"])
app.conf.update(
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # the sweeper sends it again, so an upload never waits on the broker
    worker_pool="solo",  # worker/tasks.py says why
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
)
if settings.BROKER_URL:
    app.conf.broker_url = settings.BROKER_URL
    app.conf.broker_transport_options = {
        "socket_timeout": 5,
        "socket_connect_timeout": 2,
        "max_retries": 0,
    }
else:
    app.conf.broker_url = "sqlite://embedded"  # only a name, without which kombu warns
    app.conf.broker_transport = "reviewapp.project.broker:Transport"
    app.conf.broker_transport_options = {"path": settings.BROKER_FILE}
