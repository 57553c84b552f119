"""The sum of what was saved, line by line, and the figures that it rests on."""

from django.utils import timezone

from reviewapp.services.common.spreadsheets import Column, Row, Style, Table
from reviewapp.services.reporting import costs
from reviewapp.services.reporting.figures import Basis, Figures
from reviewapp.services.reporting.sums import ByPeriod, Span

CHARGES = {
    "review": "Reviews",
    "audit": "Audits",
    "correction": "Later corrections",
    "untimed": "Answers with no measured time, as if keyed",
}


def the_sum(totals: Figures, currency: str) -> Table:
    rows = [_line(totals, f"Keying {totals['values_keyed']:,} values by hand", "by_hand")]
    rows += [
        _line(totals, title, name, -1)
        for name, title in CHARGES.items()
        if name != "untimed" or totals["reviews_untimed"]
    ]
    if currency:
        rows.append(_line(totals, "Wrong values let through", "errors", -1))
    return Table(
        "sum", "The sum", _columns("Line", currency), rows, _line(totals, "Saved", "saved")
    )


def origins(totals: Figures, currency: str) -> Table:
    rows = [
        _line(totals, "Skipping review", "skipping"),
        _line(totals, "Pre-filling", "prefilling"),
    ]
    return Table("origins", "Where it came from", _columns("Saved by", currency), rows)


def _line(totals: Figures, title: str, name: str, sign: int = 1) -> Row:
    hours, money = totals.get(f"hours_{name}"), totals[f"money_{name}"]
    return {"line": title, "hours": hours and sign * hours, "money": money and sign * money}


def _columns(title: str, currency: str) -> list[Column]:
    columns = [Column("line", title), Column("hours", "Hours", Style.HOURS)]
    return columns + [Column("money", currency, Style.MONEY, missing="unknown")] * bool(currency)


def assumptions(span: Span, basis: Basis, whole: ByPeriod) -> Table:
    """A row for each period of costs that has work in the span."""
    openings = costs.openings(span.project.pk)
    titles = {field.pk: field.title for field in span.project.fields.all()}
    rows = []
    for period in sorted(whole) or [max(basis.costs)]:
        held, began = basis.costs[period], openings.get(period)
        keyed = [title for pk, title in titles.items() if pk in held.keyed]
        rows.append(
            {
                "from": f"{timezone.localtime(began):%-d %b %Y, %H:%M}" if began else "The start",
                "hourly_rate": float(held.hourly_rate) if held.pk else None,
                "error_cost": float(held.error_cost) if held.pk else None,
                "seconds_per_value": basis.keying.seconds_per_value(held).value,
                "keyed": "All" if len(keyed) == len(titles) else ", ".join(keyed),
                "set_by": f"{held.user}, {timezone.localdate(held.created_at):%-d %b %Y}"
                if held.pk
                else None,
            }
        )
    unit = f" ({basis.costs[0].currency})" if basis.has_rate else ""
    columns = (
        Column("from", "From"),
        Column("keyed", "Fields keyed before"),
        Column("set_by", "Set by", missing="Nobody yet"),
        Column("seconds_per_value", "Seconds to key a value", Style.NUMBER),
        Column("hourly_rate", f"Hourly rate{unit}", Style.MONEY),
        Column("error_cost", f"Cost of an error{unit}", Style.MONEY),
    )
    return Table("assumptions", "Rates used", columns, rows)
