"""What the recogniser says of a line, which it reads as a row of narrow frames."""

from typing import NamedTuple

import numpy as np

HEIGHT, FRAME_WIDTH, WIDEST = 48, 8, 3200  # pixels


class Frames(NamedTuple):
    """Three numbers for each frame, which is all that decoding needs of its 18,710 chances."""

    best: np.ndarray  # the likeliest class
    chance: np.ndarray  # of that class
    space_chance: np.ndarray
