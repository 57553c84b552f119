"""The summary of a bill by tax rate."""

from decimal import Decimal

from worker.synthetic.bill import Bill
from worker.synthetic.layouts.totals import Rows
from worker.synthetic.marks import mark
from worker.synthetic.voice import Voice

_COLUMNS = (
    "rate net tax gross|rate net tax|rate tax net gross|rate gross net tax|rate gross tax"
    "|rate net tax gross|rate gross tax net|net rate tax|rate tax|rate tax net|net tax gross"
    "|rate tax gross|tax rate gross|net rate tax gross"
)


def tax_table(voice: Voice, bill: Bill) -> Rows:
    """A row for each rate. Call it after `charge_rows`, whose subtotal comes first."""
    columns = voice.pick(_COLUMNS).split()
    several = len(bill.tax_lines) > 1
    agrees = voice.truth.get("subtotal") in (None, f"{bill.net:.2f}")
    is_inline = voice.chance(0.12)  # a caption before each figure, in place of headings

    def row(label: str, net: Decimal, tax: Decimal, is_whole: bool) -> list[str]:
        figures = {
            "net": (net, "subtotal" if is_whole and agrees else "tax_base"),
            "tax": (tax, "tax" if is_whole else "tax_line"),
            "gross": (net + tax, "tax_gross"),
        }
        cells = [label if c == "rate" else voice.money(*figures[c]) for c in columns]
        return [
            f"{heading} {cell}" if is_inline and column != "rate" else cell
            for column, heading, cell in zip(columns, headings, cells, strict=True)
        ]

    headings = [voice.say(f"table_{column}") for column in columns]
    if columns[0] == "rate" and voice.chance(0.2):
        headings[0] = ""
    rows = [] if is_inline or voice.chance(0.06) else [headings]
    prefix = voice.pick(
        f"||{{}} |{voice.tax_name} |{{}}=|{{}}= |{voice.tax_name} {{}} |SR |({{}}) "
    )
    codes = voice.pick("ABCD|1234|BACD|abcd")
    for code, line in zip(codes, bill.tax_lines, strict=False):
        rate = voice.percent(line.rate)
        rate = mark("tax_rate", rate if voice.chance(0.8) else rate.strip("% "))
        rows.append(row(prefix.format(code) + rate, line.base, line.tax, not several))
    if not several and voice.chance(0.07):
        zeros = [voice.money(Decimal(0))] * len(columns)
        unused = voice.percent(voice.rng.choice((0, *voice.country.rates)))
        rows.append([unused if c == "rate" else z for c, z in zip(columns, zeros, strict=True)])
    if voice.chance(0.5 if several else 0.2):
        label = voice.say(voice.pick("total|amount|receipt_total")) * voice.chance(0.75)
        rows.append(row(label, bill.net, bill.tax, True))
    return rows
