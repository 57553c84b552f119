"""Groups of near-identical images, such as one screen captured at different times."""

from collections.abc import Sequence

import numpy as np

from reviewapp.services.sight.index import stored_embeddings

NEAR_IDENTICAL = 0.92  # the cosine of two embeddings


def first_of_group(vectors: np.ndarray) -> np.ndarray:
    """For each row, the first row of its group. All of a group are near-identical to that one."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    alike, firsts = units @ units.T >= NEAR_IDENTICAL, np.full(len(vectors), -1)
    for row in range(len(vectors)):
        if firsts[row] < 0:
            firsts[alike[row] & (firsts < 0)] = row
    return firsts


def together(item_ids: Sequence[int]) -> list[int]:
    """In their order, except that each image moves up to the first one that is near-identical."""
    ids, vectors = stored_embeddings(item_ids)
    if not len(ids):
        return list(item_ids)
    place = {pk: at for at, pk in enumerate(item_ids)}
    order = np.argsort([place[pk] for pk in ids.tolist()])
    ids = ids[order]
    firsts = ids[first_of_group(vectors[order])]
    moved = {pk: place[first] for pk, first in zip(ids.tolist(), firsts.tolist(), strict=True)}
    return sorted(item_ids, key=(place | moved).__getitem__)
