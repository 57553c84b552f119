"""How far apart two methods are on the same files, and how much of that could be chance."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 2_000


def difference(figure: Callable[[np.ndarray], float], ours: np.ndarray, plain: np.ndarray) -> str:
    """Both arrays have a row for each file. The 95% interval is a bootstrap over the files."""
    draws = np.random.default_rng(0).integers(len(ours), size=(RESAMPLES, len(ours)))
    gaps = [100 * (figure(ours[rows]) - figure(plain[rows])) for rows in draws]
    low, high = np.quantile(gaps, [0.025, 0.975])
    mine, theirs = 100 * figure(ours), 100 * figure(plain)
    return f"ours {mine:.1f}, plain {theirs:.1f}: {mine - theirs:+.1f} ({low:+.1f} to {high:+.1f})"
