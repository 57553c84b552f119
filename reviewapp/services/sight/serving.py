"""The search worker. It has a process of its own, so that no backlog can hold a search up.

One thread answers questions, and between them keeps the indexes in step with the database.
"""

import logging
import time
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice

import numpy as np
from django.db import connection

from reviewapp.models import Field, Project
from reviewapp.schema.engine import Engine, EngineUnavailable
from reviewapp.schema.fields import FieldSpec, Kind
from reviewapp.services.common import jobs
from reviewapp.services.sight import choosing, messages, ranking
from reviewapp.services.sight.index import Index, latest_change, stored_embeddings
from reviewapp.services.sight.messages import Message
from reviewapp.services.sight.searching import NO_EMBEDDINGS

log = logging.getLogger(__name__)

NEWEST_BLOCKS = 3  # renewed before each answer, so that an image is found as soon as it is scored
REST_FOR_WORK = 20  # after renewing the indexes, rest for so many times as long
MOST_ANSWERS = 1_000  # for teaching a label, which someone is waiting for
FAULT = "The search worker met an error; its log has the details."


def serve(engine: Engine) -> None:
    """Until the process is stopped."""
    worker = SearchWorker(engine)
    with jobs.repeating(lambda: jobs.beat(jobs.SEARCH), jobs.HEARTBEAT_SECONDS):
        while True:
            try:
                jobs.beat(jobs.SEARCH)
                with messages.channel() as broker:
                    while True:
                        if not (messages.answer_next(broker, worker.answer) or worker.renew()):
                            time.sleep(messages.POLL_SECONDS)
            except Exception as error:  # the database and each broker have errors of their own
                log.warning("The search worker will connect again. It was told: %s", error)
                connection.close()
                time.sleep(jobs.HEARTBEAT_SECONDS)


class SearchWorker:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.indexes: dict[int, Index] = {}
        self.steps: Iterator[bool] = iter(())
        self.rest_until = 0.0
        self.renewed_at_change: object = None

    def answer(self, question: Message) -> Message:
        try:
            index = self._index_of(question["project"])
            list(islice(index.renew(), NEWEST_BLOCKS))
            task = {"search": self._search, "choose": self._choose, "train": self._train}
            found = task[question["task"]](index, question)
            return found | {"searched": len(index), "is_loaded": index.is_loaded}
        except EngineUnavailable as problem:
            return {"problem": str(problem)}
        except Exception:
            log.exception("A search failed")
            connection.close_if_unusable_or_obsolete()
            return {"problem": FAULT}

    def _search(self, index: Index, question: Message) -> Message:
        among = None if question["among"] is None else messages.unpacked(question["among"])
        if question["like"] is None:
            ids = ranking.described(index, self.engine.describe(question["description"]), among)
            return {"ids": ids.tolist()}
        _, example = stored_embeddings([question["like"]])  # none if it has just been deleted
        return {"ids": ranking.like(index, example[0], among).tolist() if len(example) else []}

    def _choose(self, index: Index, question: Message) -> Message:
        among, (label, embeddings, truth) = messages.unpacked(question["among"]), _taught(question)
        if (weights := self.engine.train_label(label, embeddings, truth)) is not None:
            return {"guesses": list(choosing.by_doubt(index, weights, among).items())}
        direction = choosing.towards(self.engine.describe(label), embeddings, truth)
        return {"guesses": list(choosing.by_description(index, direction, among).items())}

    def _train(self, index: Index, question: Message) -> Message:
        if (weights := self.engine.train_label(*_taught(question))) is None:
            return {"problem": NO_EMBEDDINGS}
        return {"weights": b64encode(weights.astype(np.float32).tobytes()).decode()}

    def _index_of(self, project_id: int) -> Index:
        return self.indexes.setdefault(project_id, Index(project_id))

    def renew(self) -> bool:
        """One short step. Returns whether there was one to take."""
        if next(self.steps, False):
            return True
        if time.monotonic() > self.rest_until:
            self.rest_until, self.steps = time.monotonic() + 1, self._renewal()
            return next(self.steps, False)
        return False

    def _renewal(self) -> Iterator[bool]:
        began, change = time.monotonic(), latest_change()
        projects = Project.objects.filter(kind=Kind.IMAGES, removal=None)
        self.indexes = {pk: self._index_of(pk) for pk in projects.values_list("pk", flat=True)}
        if change == self.renewed_at_change:
            return
        for index in list(self.indexes.values()):
            yield from (True for _ in index.renew())
        self.renewed_at_change = change
        self.rest_until = time.monotonic() + min(REST_FOR_WORK * (time.monotonic() - began), 30)


def _taught(question: Message) -> tuple[FieldSpec, np.ndarray, np.ndarray]:
    """A new label, the embeddings of the images answered for it, and those answers."""
    answers = dict(question["answers"][-MOST_ANSWERS:])
    ids, embeddings = stored_embeddings(answers)
    truth = np.array([answers[pk] for pk in ids.tolist()], bool)
    return Field.objects.get(pk=question["label"]).spec, embeddings, truth
