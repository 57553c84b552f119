"""Questions to the search worker, and its replies.

They go through the broker rather than the database, so a search never waits for the write lock.
A lost one costs nothing but a message to the person who asked.
"""

import logging
import time
import uuid
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused

log = logging.getLogger(__name__)

Message = dict[str, Any]

PATIENCE_SECONDS = 15
POLL_SECONDS = 0.02
NO_WORKER = "The search worker is not running. An admin starts it with `work --queues search`."
NO_REPLY = "The search worker did not answer. Try again in a moment."


class NoAnswer(Refused):
    status = 503


@contextmanager
def channel() -> Iterator[Any]:
    from reviewapp.project.celery import app

    with app.connection_for_write() as broker:
        yield broker.ensure_connection(max_retries=0).default_channel


def ask(question: Message) -> Message:
    """Raises NoAnswer, with the reason."""
    if not jobs.has_worker(jobs.SEARCH):
        raise NoAnswer(NO_WORKER)
    try:
        reply = _exchange(question)
    except Exception as error:  # each broker has errors of its own
        log.warning("Could not reach the broker: %s", error)
        reply = None
    if reply is None or "problem" in reply:
        raise NoAnswer(reply["problem"] if reply else NO_REPLY)
    return reply


def _exchange(question: Message) -> Message | None:
    reply_to, deadline = f"reply-{uuid.uuid4().hex}", time.monotonic() + PATIENCE_SECONDS
    with channel() as broker:
        _put(broker, jobs.SEARCH, question | {"reply_to": reply_to, "asked_at": time.time()})
        while (reply := _take(broker, reply_to)) is None and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
    return reply


def answer_next(broker: Any, answer: Callable[[Message], Message]) -> bool:
    """Whether there was a question. One that nobody waits for any more is dropped."""
    if (question := _take(broker, jobs.SEARCH)) is None:
        return False
    if time.time() - question["asked_at"] < PATIENCE_SECONDS:
        _put(broker, question["reply_to"], answer(question))
    return True


def _put(broker: Any, queue: str, message: Message) -> None:
    from kombu import Producer

    Producer(broker).publish(message, routing_key=queue, compression="zlib")


def _take(broker: Any, queue: str) -> Message | None:
    message = broker.basic_get(queue, no_ack=True)
    return None if message is None else message.decode()


def packed(item_ids: Iterable[int]) -> str:
    """As text. Gaps between sorted ids are small, and compress to almost nothing."""
    ids = np.fromiter(item_ids, np.int64)
    return b64encode(np.diff(np.sort(ids), prepend=0).astype("<u4").tobytes()).decode()


def unpacked(text: str) -> np.ndarray:
    return np.frombuffer(b64decode(text), "<u4").cumsum(dtype=np.int64)
