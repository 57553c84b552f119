"""Changes the odds among a field's options."""

from dataclasses import replace

from worker.documents.tagger.candidates import Option, ranked


def reweighed(options: list[Option], weights: list[float]) -> list[Option]:
    """With probabilities in proportion to the weights, and no greater in all than before."""
    scale = min(1.0, sum(option.probability for option in options)) / max(sum(weights), 1e-30)
    pairs = zip(options, weights, strict=True)
    return ranked([replace(option, probability=weight * scale) for option, weight in pairs])
