"""One project's embeddings in the search worker's memory, at a byte a number.

Nothing is written to disk, so the database stays the only record.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Max

from reviewapp.models import Event, Item, Prediction, Reading, State

BLOCK_IDS = 2_000  # a block holds the images whose ids lie in one range of this length
ROWS_AT_ONCE = 128  # as floats, these stay in the processor's cache


def stored_embeddings(item_ids: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """The ids of those items that have an embedding, and a row for each."""
    readings = Reading.objects.filter(pk__in=item_ids, embedding__isnull=False).order_by("pk")
    rows = [(pk, stored) for pk, stored in readings.values_list("pk", "embedding") if stored]
    vectors = [np.frombuffer(stored, np.float32) for _, stored in rows]
    return np.array([pk for pk, _ in rows], np.int64), np.array(vectors, np.float32)


def latest_change() -> tuple[int | None, ...]:
    """Another value whenever an image has been scored or deleted."""
    return tuple(table.objects.aggregate(last=Max("pk"))["last"] for table in (Prediction, Event))


@dataclass(frozen=True, slots=True)
class Block:
    ids: np.ndarray
    codes: np.ndarray  # int8; times its scale, a row is the embedding
    scales: np.ndarray

    @classmethod
    def of(cls, ids: np.ndarray, vectors: np.ndarray) -> "Block":
        scales = np.abs(vectors).max(axis=1) / 127
        return cls(ids, np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    def only(self, kept: np.ndarray) -> "Block":
        return Block(self.ids[kept], self.codes[kept], self.scales[kept])

    def __add__(self, other: "Block") -> "Block":
        return Block(
            np.concatenate([self.ids, other.ids]),
            np.concatenate([self.codes, other.codes]),
            np.concatenate([self.scales, other.scales]),
        )

    def scores(self, direction: np.ndarray) -> np.ndarray:
        codes = self.codes[:, : len(direction)]
        starts = range(0, len(codes), ROWS_AT_ONCE)
        parts = [codes[at : at + ROWS_AT_ONCE].astype(np.float32) @ direction for at in starts]
        return np.concatenate(parts) * self.scales


class Index:
    def __init__(self, project_id: int) -> None:
        self.project_id = project_id
        self.blocks: dict[int, Block] = {}
        self.is_loaded = False

    def __len__(self) -> int:
        return sum(len(block.ids) for block in self.blocks.values())

    def renew(self) -> Iterator[None]:
        """Add new images and drop deleted ones, newest first. Yields after each short step."""
        last = Item.objects.aggregate(last=Max("pk"))["last"] or 0
        for number in range(last // BLOCK_IDS, -1, -1):
            self._renew_block(number)
            yield
        self.is_loaded = True

    def _renew_block(self, number: int) -> None:
        # With the project in the query, SQLite would read its whole index for each block.
        in_range = Item.objects.filter(pk__gte=number * BLOCK_IDS, pk__lt=(number + 1) * BLOCK_IDS)
        wanted = [
            pk
            for pk, project_id, state in in_range.values_list("pk", "project_id", "state")
            if project_id == self.project_id and state in (State.REVIEW, State.DONE)
        ]
        block = self.blocks.get(number)
        ids, vectors = stored_embeddings(np.setdiff1d(wanted, block.ids if block else []).tolist())
        if block and not (kept := np.isin(block.ids, wanted)).all():
            block = block.only(kept)
        if len(ids):
            block = block + Block.of(ids, vectors) if block else Block.of(ids, vectors)
        if block and len(block.ids):
            self.blocks[number] = block
        else:
            self.blocks.pop(number, None)

    def scores(
        self, direction: np.ndarray, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Ids, and each image's dot product with `direction`, which may be the shorter."""
        blocks, direction = self.blocks.values(), direction.astype(np.float32)
        ids = np.concatenate([np.empty(0, np.int64), *(block.ids for block in blocks)])
        scores = np.concatenate([np.empty(0), *(block.scores(direction) for block in blocks)])
        kept = slice(None) if among is None else np.isin(ids, among)
        return ids[kept], scores[kept]

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        """A row for each id, all of which are in the index."""
        rows = []
        for pk in ids.tolist():
            block = self.blocks[pk // BLOCK_IDS]
            row = np.argmax(block.ids == pk)
            rows.append(block.codes[row] * block.scales[row])
        return np.array(rows)
