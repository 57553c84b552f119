"""Simple pictures of the kinds that people paste into an e-logbook."""

import math
import random
from collections.abc import Callable

from PIL import Image, ImageDraw

SIZE = (640, 480)
_DEVICES = ("Ion source", "Linac", "Booster", "Kicker", "RF cavity", "Target", "Quadrupole", "Pump")
_SENTENCES = (
    "The beam was held at low intensity while the orbit was measured.",
    "Both vacuum gauges agreed to within five percent during the shift.",
    "Check the interlocks before the power supply is switched on.",
    "The cooling water stayed at its usual temperature overnight.",
    "A second scan confirmed the position of the loss monitor.",
)


def _plot(draw: ImageDraw.ImageDraw, rng: random.Random) -> None:
    for step in range(6):
        x, y = 70 + 106 * step, 420 - 74 * step
        draw.line((x, 50, x, 420), "gainsboro")
        draw.line((70, y, 600, y), "gainsboro")
        draw.text((x, 428), str(10 * step), "black", anchor="mt", font_size=14)
        draw.text((62, y), f"{step / 5:.1f}", "black", anchor="rm", font_size=14)
    draw.rectangle((70, 50, 600, 420), outline="black")
    for colour in ("royalblue", "darkorange"):
        period, level = rng.uniform(30, 90), rng.uniform(170, 300)
        trace = [
            (x, level + 80 * math.sin(x / period) + rng.gauss(0, 4)) for x in range(70, 600, 3)
        ]
        draw.line(trace, colour, 2)
    draw.text((335, 20), f"{rng.choice(_DEVICES)} current", "black", anchor="mt", font_size=18)
    draw.text((335, 452), "Time (s)", "black", anchor="mt", font_size=15)


def _parameter_page(draw: ImageDraw.ImageDraw, rng: random.Random) -> None:
    draw.rectangle((0, 0, *SIZE), "black")
    draw.rectangle((0, 0, SIZE[0], 24), "navy")
    draw.rectangle((0, 24, SIZE[0], 46), "silver")
    draw.text((8, 4), "Parameters", "white", font_size=14)
    draw.text((8, 28), "File    Edit    View    Tools    Help", "black", font_size=13)
    for y in range(56, 470, 20):
        setting = rng.uniform(0, 400)
        cells = (
            (10, f"L:{rng.choice(('QPS', 'BPM', 'TOR', 'VAC'))}{rng.randint(100, 999)}", "cyan"),
            (130, rng.choice(_DEVICES), "white"),
            (300, f"{setting:.2f}", "yellow"),
            (400, f"{setting + rng.gauss(0, 0.3):.2f}", "lime"),
            (500, rng.choice(("Amps", "kV", "mm")), "white"),
            (580, "ON", "lime"),
        )
        for x, text, colour in cells:
            draw.text((x, y), text, colour, font_size=14)


def _diagram(draw: ImageDraw.ImageDraw, rng: random.Random) -> None:
    for place, name in enumerate(rng.sample(_DEVICES, 6)):
        x, y = 40 + 205 * (place % 3), 110 + 190 * (place // 3)
        draw.rounded_rectangle((x, y, x + 145, y + 70), 8, "lightblue", "black", 2)
        draw.text((x + 72, y + 35), name, "black", anchor="mm", font_size=17)
        if place % 3 < 2:
            draw.line((x + 145, y + 35, x + 205, y + 35), "black", 2)
            draw.polygon((x + 205, y + 35, x + 193, y + 29, x + 193, y + 41), "black")
        if place in (0, 2):
            draw.line((x + 72, y + 70, x + 72, y + 190), "black", 2)
            draw.polygon((x + 72, y + 190, x + 66, y + 178, x + 78, y + 178), "black")


def _document(draw: ImageDraw.ImageDraw, rng: random.Random) -> None:
    draw.text((60, 30), f"Shift report: {rng.choice(_DEVICES)}", "black", font_size=24)
    for row in range(18):
        if row % 6 != 5:
            draw.text((60, 84 + 21 * row), rng.choice(_SENTENCES), "black", font_size=16)


_KINDS: tuple[tuple[Callable[[ImageDraw.ImageDraw, random.Random], None], set[str]], ...] = (
    (_plot, {"Plot"}),
    (_parameter_page, {"Application", "Parameter Page"}),
    (_diagram, {"Diagram"}),
    (_document, {"Document"}),
)


def logbook_image(seed: int) -> tuple[Image.Image, set[str]]:
    """A picture and its labels. Consecutive seeds go through the kinds in turn."""
    paint, labels = _KINDS[seed % len(_KINDS)]
    image = Image.new("RGB", SIZE, "white")
    paint(ImageDraw.Draw(image), random.Random(seed))
    return image, labels
