"""Reads the payment QR codes on a page: the EPC's, for euro transfers, and the Swiss QR-bill."""

import re
from collections.abc import Iterator
from decimal import Decimal

import cv2
import numpy as np
import zxingcpp
from stdnum import iban

from reviewapp.schema.readings import Box
from reviewapp.schema.values.amounts import format_amount

MOST_PIXELS = 4_500_000  # A4 at 210 dpi, where a code's squares are still three pixels wide
_AMOUNT = re.compile(r"\d{1,9}(?:\.\d\d?)?")


def find_payments(pixels: np.ndarray) -> Iterator[tuple[dict[str, str], Box]]:
    """Each code's "iban", "currency" and "amount", as far as it has them, and its box."""
    grey = cv2.extractChannel(pixels, 1)
    scale = min((MOST_PIXELS / grey.size) ** 0.5, 1)
    if scale < 0.7:
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    scale = grey.shape[1] / pixels.shape[1]
    codes = zxingcpp.read_barcodes(
        grey,
        zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
        try_rotate=False,
        try_downscale=False,
        try_invert=False,
    )
    for code in codes:
        if values := parse_payment(code.text):
            at = code.position
            corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
            xs, ys = [c.x / scale for c in corners], [c.y / scale for c in corners]
            yield values, (min(xs), min(ys), max(xs), max(ys))


def parse_payment(payload: str) -> dict[str, str]:
    """Empty unless this is a payment to a valid IBAN."""
    lines = [line.strip() for line in payload.splitlines()] + [""] * 20
    if lines[0] == "BCD":
        account, currency, amount = lines[6], "EUR", lines[7].removeprefix("EUR")
    elif lines[0] == "SPC" and lines[19] in ("CHF", "EUR"):
        account, currency, amount = lines[3], lines[19], lines[18]
    else:
        return {}
    if not iban.is_valid(account, check_country=False):
        return {}
    values = {"iban": str(iban.compact(account)), "currency": currency}
    # The payer fills in the amount if there is none. A Swiss "do not pay" notice has 0.00.
    if _AMOUNT.fullmatch(amount) and Decimal(amount):
        values["amount"] = format_amount(Decimal(amount))
    return values
