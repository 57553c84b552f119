"""A search worker in a thread, on the real broker, and images with chosen embeddings."""

import threading
from contextlib import contextmanager

import numpy as np
from django.db import connection

from reviewapp.services.common import jobs
from reviewapp.services.sight import messages
from reviewapp.services.sight.serving import SearchWorker
from worker import engine
from worker.images.heads import shipped


@contextmanager
def search_worker():
    """Needs a test whose transactions commit."""
    worker, finished = SearchWorker(engine), threading.Event()

    def serve():
        with messages.channel() as broker:
            while not finished.wait(0.005):
                messages.answer_next(broker, worker.answer)
        connection.close()

    jobs.beat(jobs.SEARCH)
    (thread := threading.Thread(target=serve)).start()
    try:
        with jobs.repeating(lambda: jobs.beat(jobs.SEARCH), jobs.HEARTBEAT_SECONDS):
            yield worker
    finally:
        finished.set()
        thread.join()


def embedding(seed, looks="", noise=0.6):
    """About as spread as real ones, and leaning towards a description."""
    vector = shipped().centre + np.random.default_rng(seed).normal(0, noise / 1536**0.5, 1536)
    if looks:
        vector[:768] += 0.3 * engine.describe(looks)
    return vector.astype(np.float32)
