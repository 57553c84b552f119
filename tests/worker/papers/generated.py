"""Data in which the answers are plain to see."""

import io
import random

import numpy as np
from PIL import Image

from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.schema.readings import AnsweredDocument
from tests.worker.documents.typed import typed

SLIP_FIELDS = [FieldSpec("driver", FieldType.TEXT), FieldSpec("toll", FieldType.AMOUNT)]
LABELS = ["Red", "Striped"]


def slip(seed):
    rng = random.Random(seed)
    driver = " ".join("Z" + "".join(rng.choices("aeioulmnrst", k=5)) for _ in range(2))
    toll = f"{rng.uniform(10, 99):.2f}"
    text = typed(f"bridge pass\ndriver:   {driver}\ntoll:   {toll}\nlane:   {rng.randint(1, 9)}")
    return AnsweredDocument(text, {"driver": driver, "toll": toll})


def picture(seed, side=20):
    """Pixels, and which labels apply."""
    red, striped = bool(seed % 2), bool(seed // 2 % 2)
    pixels = np.random.default_rng(seed).integers(0, 60, (side, side, 3), dtype=np.uint8)
    pixels[..., 0] += 120 * red
    pixels[np.arange(side) % 8 < 4, :, 1:] += 180 * striped
    return pixels, {"Red": red, "Striped": striped}


def png(pixels):
    Image.fromarray(pixels).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def tagged_sentence(rng):
    """A person and a place, told apart by their first letter and by the word before them."""
    person, place = (first + "".join(rng.choices("aeioulmnrst", k=4)) for first in "QZ")
    phrases = [[("by", "O"), (person, "B-per")], [("near", "O"), (place, "B-geo")], [("None", "O")]]
    return [pair for phrase in rng.sample(phrases, 3) for pair in phrase]
