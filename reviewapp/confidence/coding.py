"""Predicting a choice, such as a ledger account, from how a vendor's documents were coded.

The chances here are a starting point, set by hand. Each project's answers then calibrate them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.confidence.evidence import Weighed, log_odds

Code = str | None  # None is the answer that no choice applies

SHARE_MIXED = 0.25  # of vendors, those whose documents are not all coded alike
SLIP = 0.003  # the chance of an exception, however long the run
DECAY = 0.8  # the weight of an answer, against the one after it
AFTER_A_CHANGE = 3  # times the doubt, for a vendor that has been coded otherwise
SHORTEST_RUN = 3  # that suggests a lasting change
DEFAULT_AS_ANSWERS, DISPUTED_DEFAULT_AS_ANSWERS = 6, 2
AGREEING_TO_RESTORE = 5  # answers in a row, after which a disputed default holds again
FEWEST_SIMILAR, SHARE_OF_SIMILAR, CHANCE_FROM_SIMILAR = 3, 0.7, 0.7


@dataclass(frozen=True, slots=True)
class Guess:
    code: Code
    chance: float
    source: str  # "default", "answers" or "similar"


def is_disputed(default: str, answers: Sequence[Code]) -> bool:
    """`answers` are those given since the default was set, the latest first."""
    return any(each != default for each in answers[:AGREEING_TO_RESTORE])


def from_vendor(answers: Sequence[Code], default: str | None = None) -> Guess | None:
    """`answers` has the latest first. With a default, they are those given since it was set."""
    if default is not None and not is_disputed(default, answers):
        votes = [*answers, *[default] * DEFAULT_AS_ANSWERS]
        return Guess(default, 1 - _doubt(default, votes), "default")
    votes = [*answers, *([] if default is None else [default] * DISPUTED_DEFAULT_AS_ANSWERS)]
    if not votes:
        return None
    weights = _weights(votes)
    code = max(weights, key=weights.__getitem__)
    return Guess(code, 1 - _doubt(code, votes), "answers")


def from_similar(answers: Sequence[Code]) -> Guess | None:
    """For a new vendor: what nearly all of the most similar documents were coded to."""
    for code, count in Counter(answers).most_common(1):
        if count >= max(FEWEST_SIMILAR, SHARE_OF_SIMILAR * len(answers)):
            return Guess(code, CHANCE_FROM_SIMILAR * count / len(answers), "similar")
    return None


def weigh_choice(guess: Guess, vendor_chance: float) -> Weighed:
    """A choice that follows from the vendor is no surer than the vendor is."""
    chance = guess.chance * (1 if guess.source == "similar" else vendor_chance)
    features = {"choice_odds": log_odds(chance), f"choice_from_{guess.source}": 1.0}
    return Weighed(guess.code, False, {"model": chance, "data": None, "word": chance}, features)


def _weights(votes: Sequence[Code]) -> dict[Code, float]:
    weights: dict[Code, float] = {}
    for age, code in enumerate(votes):
        weights[code] = weights.get(code, 0) + DECAY**age
    return weights


def _doubt(code: Code, votes: Sequence[Code]) -> float:
    """The lesser of the doubt by the weighted vote, and that by the latest unbroken run."""
    weights = _weights(votes)
    total = sum(weights.values())
    by_vote = (total - weights[code] + 0.5) / (total + 1)
    run = next((age for age, each in enumerate(votes) if each != code), len(votes))
    if run < min(len(votes), SHORTEST_RUN):
        return by_vote
    # A mixed vendor shows a run this long with chance 1 / run, and ends it with 1 / (run + 1).
    mixed = SHARE_MIXED / (SHARE_MIXED + (1 - SHARE_MIXED) * run)
    by_run = mixed / (run + 1) * (1 if run == len(votes) else AFTER_A_CHANGE) + SLIP
    return min(by_vote, by_run)
