"""Varied copies of a real document, so that a few hundred are not learned by heart."""

import random
from dataclasses import replace

from reviewapp.schema.readings import DocumentText
from worker.synthetic.scanning import misspell


def smudged(text: DocumentText, rng: random.Random) -> DocumentText:
    """With some lines of words lost or misread, and the page a little wider or narrower."""
    lines = sorted({word.line for word in text.words})
    has_figures = {word.line for word in text.words if any(map(str.isdigit, word.text))}
    share = 0.2 * rng.random()
    # The first lines hold the vendor's name, which must stay what the answer says.
    lost = {line for line in lines[8:] if line not in has_figures and rng.random() < share}
    words = [
        replace(word, text=misspell(word.text, rng)) if word.text.isalpha() else word
        for word in text.words
        if word.line not in lost
    ]
    stretch = rng.uniform(0.8, 1.25)
    return DocumentText(words, [(round(w * stretch), h) for w, h in text.page_sizes])
