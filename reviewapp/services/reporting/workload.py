"""Where the work goes: the fields, reasons and vendors that cause it, and the people who do it."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Sum

from reviewapp.models import Field, User
from reviewapp.schema.reasons import Reason
from reviewapp.services.common.spreadsheets import Column, Row, Style, Table
from reviewapp.services.reporting.figures import HOUR, ROUTES, share
from reviewapp.services.reporting.item_facts import LONGER, SCALE, WAITS, Topic
from reviewapp.services.reporting.sums import Span

MOST_VENDORS = 15
NO_VENDOR = "(none, or deleted)"
NOTHING = (0, 0)


def by_field(span: Span, fields: Sequence[Field]) -> Table:
    sums = [span.by_key(topic) for topic in ROUTES]
    rows: list[Row] = []
    for field in fields:
        unseen, reviewed, audited = (each.get(str(field.pk), NOTHING) for each in sums)
        rows.append(
            {
                "field": field.title,
                "reviewed": reviewed[0],
                "audited": audited[0],
                "unseen": unseen[0],
                "share_unseen": share(unseen[0], unseen[0] + reviewed[0] + audited[0]),
                "changed": share(reviewed[1] + audited[1], reviewed[0] + audited[0]),
                "corrected_later": unseen[1],
            }
        )
    columns = (
        Column("field", "Field"),
        Column("reviewed", "Reviewed", Style.COUNT),
        Column("audited", "Audited", Style.COUNT),
        Column("changed", "Changed when checked", Style.SHARE),
        Column("unseen", "Accepted unseen", Style.COUNT),
        Column("share_unseen", "Share unseen", Style.SHARE),
        Column("corrected_later", "Corrected later", Style.COUNT),
    )
    return Table("fields", "Fields", columns, sorted(rows, key=lambda row: -row["reviewed"]))


def by_reason(span: Span) -> Table:
    ranked = sorted(span.by_key(Topic.REASON).items(), key=lambda pair: -pair[1][0])
    rows = [
        {"reason": Reason(reason).sentence, "values": values, "changed": share(changed, values)}
        for reason, (values, changed) in ranked
    ]
    columns = (
        Column("reason", "Reason"),
        Column("values", "Values", Style.COUNT),
        Column("changed", "Changed", Style.SHARE),
    )
    return Table("reasons", "Reasons for review", columns, rows)


def by_vendor(span: Span) -> Table:
    sums = span.tallies(Topic.VENDOR).values_list("key")
    ranked = sums.annotate(items=Sum("count"), time=Sum("total")).order_by("-time", "-items", "key")
    rows = [
        {"vendor": vendor or NO_VENDOR, "items": items, "minutes": int(time) / SCALE / 60}
        for vendor, items, time in ranked[:MOST_VENDORS]
    ]
    columns = (
        Column("vendor", "Vendor"),
        Column("items", "Items reviewed", Style.COUNT),
        Column("minutes", "Minutes", Style.NUMBER),
    )
    return Table("vendors", "Vendors that take the most time", columns, rows)


def by_reviewer(span: Span) -> Table:
    people: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
    for key, sums in span.by_key(Topic.PERSON).items():
        user_id, measure = key.split(",")
        people[int(user_id)][measure] = sums
    rows: list[Row] = []
    for user in User.objects.filter(pk__in=people).order_by("username"):
        (reviews, values), (timed, time), (shown, kept), (checked, upheld) = (
            people[user.pk].get(name, NOTHING) for name in ("values", "seconds", "kept", "upheld")
        )
        rows.append(
            {
                "reviewer": user.username,
                "reviews": reviews,
                "values": values,
                "hours": time / SCALE / HOUR,
                "seconds_each": share(time / SCALE, timed),
                "agrees_with_model": share(kept, shown),
                "checked_by_others": checked,
                "others_agree": share(upheld, checked),
            }
        )
    columns = (
        Column("reviewer", "Reviewer"),
        Column("reviews", "Reviews", Style.COUNT),
        Column("values", "Values", Style.COUNT),
        Column("hours", "Hours", Style.HOURS),
        Column("seconds_each", "Time for each", Style.SECONDS),
        Column("agrees_with_model", "Agrees with the model", Style.SHARE),
        Column("checked_by_others", "Answered again by others", Style.COUNT),
        Column("others_agree", "Others agree", Style.SHARE),
    )
    return Table("reviewers", "Reviewers", columns, rows)


def by_wait(span: Span) -> Table:
    sums = span.by_key(Topic.WAIT)
    finished, so_far = sum(items for items, _ in sums.values()), 0
    rows = []
    for name in (*WAITS, LONGER) if finished else ():
        so_far += sums.get(name, NOTHING)[0]
        title = "In all" if name == LONGER else f"Within {name}"
        rows.append({"done": title, "items": so_far, "share": so_far / finished})
    columns = (
        Column("done", "Done"),
        Column("items", "Items", Style.COUNT),
        Column("share", "Share", Style.SHARE),
    )
    return Table("waits", "Time from arrival to done", columns, rows)
