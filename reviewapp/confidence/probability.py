"""One calibrated probability that a value is right: a logistic model held near a shipped prior.

A feature's coefficient is the sum of a part that all fields share and a part of the field's own,
so a field with few answers borrows from the others.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reviewapp.confidence.arrays import Floats
from reviewapp.schema.fields import Kind

Features = Mapping[str, float]

PRIOR_FILE = Path(__file__).with_name("prior.json")
# Standard deviations of the coefficients around the prior: how far answers move them.
SHARED_SPREAD = 0.7
FIELD_SPREAD = 0.4
FIELD_OFFSET_SPREAD = 0.8
OFFSETS = ("present", "absent")
# No public data is coded, so a choice starts from the chance that `coding` gives it, unchanged.
SET_BY_HAND = {"choice_odds": 4.0}


@dataclass(frozen=True, slots=True)
class Model:
    shared: dict[str, float]
    fields: dict[str, dict[str, float]]

    def predict(self, field_name: str, features: Features) -> float:
        return float(self.predict_many([field_name], [features])[0])

    def predict_many(self, field_names: Sequence[str], features: Sequence[Features]) -> Floats:
        """(rows,). A feature that the model does not know, or that a row lacks, counts as 0."""
        probabilities = np.empty(len(features))
        for name, rows in _rows_by_field(field_names).items():
            own = self.fields.get(name, {})
            columns = sorted(self.shared.keys() | own.keys())
            coefficients = _matrix([self.shared, own], columns).sum(axis=0)
            table = _matrix([features[row] for row in rows], columns)
            probabilities[rows] = _sigmoid(table @ coefficients)
        return probabilities

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Model":
        return cls(SET_BY_HAND | saved["shared"], saved["fields"])


@cache
def prior(kind: Kind | str) -> Model:
    return Model.from_json(json.loads(PRIOR_FILE.read_text(encoding="utf-8"))[kind])


def fit(
    kind: Kind | str,
    field_names: Sequence[str],
    features: Sequence[Features],
    right: ArrayLike,
    weights: ArrayLike | None = None,
) -> Model:
    """The likeliest model given the shipped prior and these answers, one row for each.

    Answers chosen by their scores need no weights, since the model is conditional on the scores.
    """
    return fit_from(prior(kind), field_names, features, right, weights)


def fit_from(
    start: Model,
    field_names: Sequence[str],
    features: Sequence[Features],
    right: ArrayLike,
    weights: ArrayLike | None = None,
) -> Model:
    if not len(features):
        return start
    right = np.asarray(right, dtype=float)
    weights = np.ones(len(right)) if weights is None else np.asarray(weights, dtype=float)
    # Uneven weights must not pass for more answers than they are worth.
    weights = weights * weights.sum() / (weights @ weights)
    columns = sorted(set(start.shared).union(*start.fields.values(), *features))
    groups = _rows_by_field(field_names)
    table = _matrix(features, columns)
    shared = _matrix([start.shared], columns)[0]
    own = _matrix([start.fields.get(name, {}) for name in groups], columns)
    spreads = np.where(np.isin(columns, OFFSETS), FIELD_OFFSET_SPREAD, FIELD_SPREAD)
    answers = [(table[rows], right[rows], weights[rows]) for rows in groups.values()]
    shared_move, own_moves = _likeliest_moves(answers, shared + own, spreads)

    def named(coefficients: Floats) -> dict[str, float]:
        return dict(zip(columns, coefficients.round(5).tolist(), strict=True))

    fitted = dict(zip(groups, map(named, own + own_moves), strict=True))
    return Model(named(shared + shared_move), start.fields | fitted)


def _likeliest_moves(
    answers: list[tuple[Floats, Floats, Floats]], start: Floats, spreads: Floats
) -> tuple[Floats, Floats]:
    """How far the answers move the coefficients from `start`, which is (fields, features).

    Returns the move that all fields share, (features,), and each field's own, (fields, features).
    """
    from scipy.optimize import minimize

    scale = np.vstack([np.full_like(spreads, SHARED_SPREAD), np.broadcast_to(spreads, start.shape)])

    def loss_and_slopes(deviations: Floats) -> tuple[float, Floats]:
        moves = deviations.reshape(scale.shape) * scale
        loss, slopes = float(deviations @ deviations) / 2, []
        for (table, right, weights), at in zip(answers, start + moves[0] + moves[1:], strict=True):
            odds = table @ at
            loss += float(weights @ (np.logaddexp(0, odds) - right * odds))
            slopes.append(table.T @ (weights * (_sigmoid(odds) - right)))
        return loss, (np.vstack([np.sum(slopes, axis=0), *slopes]) * scale).ravel() + deviations

    best = minimize(loss_and_slopes, np.zeros(scale.size), jac=True, method="L-BFGS-B")
    moves = best.x.reshape(scale.shape) * scale
    return moves[0], moves[1:]


def _rows_by_field(field_names: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(field_names):
        groups.setdefault(name, []).append(row)
    return groups


def _matrix(features: Sequence[Features], columns: Sequence[str]) -> Floats:
    table = np.array([[row.get(name, 0.0) for name in columns] for row in features], dtype=float)
    return np.where(np.isfinite(table), table, 0.0)


def _sigmoid(odds: Floats) -> Floats:
    return (1 + np.tanh(odds / 2)) / 2
