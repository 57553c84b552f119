"""Check digits as evidence for the vendor's tax id."""

import re

from stdnum import vatin
from stdnum.util import get_cc_module

from worker.documents.fields.options import reweighed
from worker.documents.fields.origin.country import Origin
from worker.documents.tagger.candidates import Option

ODDS = {True: 5.0, False: 0.2, None: 1.0}


def is_valid(text: str, origin: Origin) -> bool | None:
    """None where we cannot tell, as with Germany's local tax numbers."""
    number = re.sub(r"[\W_]", "", text).upper()
    prefix = "GR" if number.startswith("EL") else number[:2]
    if prefix.isalpha() and prefix.isascii() and get_cc_module(prefix.lower(), "vat"):
        return bool(vatin.is_valid(number))
    country = max(origin.chances, key=origin.chances.__getitem__, default="")
    modules = (get_cc_module(country.lower(), name) for name in ("vat", "businessid") if country)
    return any(module.is_valid(number) for module in modules if module) or None


def by_check_digits(options: list[Option], origin: Origin) -> list[Option]:
    weights = [o.probability * (ODDS[is_valid(o.value, origin)] if o.value else 1) for o in options]
    return reweighed(options, weights)
