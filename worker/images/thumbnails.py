"""The small square picture that the NOICE network reads."""

import numpy as np
from PIL import Image

SIDE = 64


def thumbnail(image: Image.Image, side: int = SIDE) -> np.ndarray:
    """Bytes, side × side × 3."""
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BOX))
