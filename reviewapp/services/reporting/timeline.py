"""The tables that have a row for each day, week or month."""

from collections.abc import Sequence

from reviewapp.services.common.spreadsheets import Column, Style, Table
from reviewapp.services.reporting.figures import Figures
from reviewapp.services.reporting.sums import Step

ITEMS = (
    Column("items_received", "Received", Style.COUNT),
    Column("items_done", "Done", Style.COUNT),
    Column("items_untouched", "Untouched", Style.COUNT),
    Column("items_touched", "Checked by a person", Style.COUNT),
    Column("wrong_items", "Estimated wrong", Style.NUMBER, missing="unknown"),
    Column("items_closed", "Rejected, split or moved", Style.COUNT),
    Column("items_history", "Imported history", Style.COUNT),
    Column("items_failed", "Failed", Style.COUNT),
)
VALUES = (
    Column("values_received", "Received", Style.COUNT),
    Column("values_unseen", "Accepted unseen", Style.COUNT),
    Column("values_reviewed", "Reviewed", Style.COUNT),
    Column("values_audited", "Audited", Style.COUNT),
    Column("share_unseen", "Share unseen", Style.SHARE),
    Column("wrong_values", "Estimated wrong", Style.NUMBER, missing="unknown"),
    Column("wrong_values_low", "At least", Style.NUMBER),
    Column("wrong_values_high", "At most", Style.NUMBER),
)
HOURS = (
    Column("hours_by_hand", "Hours by hand", Style.HOURS),
    Column("hours_spent", "Hours spent", Style.HOURS),
    Column("hours_saved", "Hours saved", Style.HOURS),
    Column("hours_prefilling", "By pre-filling", Style.HOURS),
    Column("hours_skipping", "By skipping review", Style.HOURS),
)
BACKLOG = (
    Column("backlog", "Backlog at its end", Style.COUNT),
    Column("seconds_to_done", "Mean time to done", Style.SECONDS),
)


def tables(step: Step, rows: Sequence[Figures], totals: Figures, currency: str) -> list[Table]:
    money = (
        Column("money_saved_before_errors", f"Before errors ({currency})", Style.MONEY),
        Column("money_errors", f"Errors ({currency})", Style.MONEY, missing="unknown"),
        Column("money_saved", f"Saved ({currency})", Style.MONEY, missing="unknown"),
    )
    when = Column("from", "Day" if step == Step.DAY else f"{step.title()} from", Style.DATE)
    return [
        Table(name, title, (when, *columns), rows, totals | {"from": "All"})
        for name, title, columns in (
            ("savings", "Savings", HOURS + (money if currency else ())),
            ("values", "Values", VALUES),
            ("items", "Items", ITEMS),
            ("backlog", "Backlog", BACKLOG),
        )
    ]
