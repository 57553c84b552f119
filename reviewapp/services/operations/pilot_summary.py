"""A pilot's result in words and figures. The command prints it, and a page stores and shows it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypedDict

from reviewapp.schema.fields import FieldSpec
from reviewapp.schema.labels import Labelled
from reviewapp.services.exporting.results import Result
from reviewapp.services.operations import pilot

COLUMNS = ["Field", "Labelled", "Read right", "Accepted unseen", "Of them wrong", "Missed"]


class Part(TypedDict):
    title: str
    figures: list[tuple[str, str]]  # each with its caption first
    table: list[list[str]]  # the header, then a row for each field


class Summary(TypedDict):
    target: str
    parts: list[Part]
    notes: list[str]


def summarise(
    fields: Sequence[FieldSpec],
    rows: Sequence[Labelled],
    results: Sequence[Result],
    target_error: float,
    seconds_per_value: float = 10,
    optional: Collection[str] = (),
) -> Summary:
    labelled = {name for row in rows for name in row.answers}
    unlabelled = ", ".join(spec.name for spec in fields if spec.name not in labelled)
    starts = {"All files": 0, "Second half": len(rows) // 2}
    return {
        "target": f"Target: at most {target_error:.1%} of items left with a wrong value.",
        "parts": [
            _part(title, fields, rows[start:], results[start:], seconds_per_value, optional)
            for title, start in starts.items()
        ],
        "notes": [
            *[f"No row labels {unlabelled}, so these were treated as optional."] * bool(unlabelled),
            "A pilot starts with nothing learned, so its second half is nearer to what will last.",
            "Labels count as blind audits. Answers to pre-filled values count for less, "
            "so live reviewing needs about a third more of them to get this far.",
        ],
    }


def _part(
    title: str,
    fields: Sequence[FieldSpec],
    rows: Sequence[Labelled],
    results: Sequence[Result],
    seconds_per_value: float,
    optional: Collection[str],
) -> Part:
    by_field, items = pilot.tally(fields, rows, results, optional)
    total = sum(by_field.values(), Counter[str]())
    hours = total["unseen_cells"] * seconds_per_value / 3600
    figures = [
        ("Files", str(items["all"])),
        ("Failed", str(items["failed"])),
        ("Touched by nobody", _share(items["untouched"], items["all"])),
        ("Of them with a wrong value", _share(items["untouched_wrong"], items["untouched"])),
        ("All files left with a wrong value", _share(items["wrong"], items["all"])),
        (f"Hours of keying saved, at {seconds_per_value:g} s a value", f"{hours:.1f}"),
    ]
    table = [
        [
            name,
            str(counts["labelled"]),
            _share(counts["right"], counts["labelled"]),
            _share(counts["unseen"], counts["labelled"]),
            _share(counts["unseen_wrong"], counts["unseen"]),
            _share(counts["missed"], counts["true"]),
        ]
        for name, counts in [*by_field.items(), ("all values", total)]
    ]
    return {"title": title, "figures": figures, "table": [COLUMNS, *table]}


def _share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.1%})" if whole else "-"


def as_text(summary: Summary) -> str:
    lines = [summary["target"]]
    for part in summary["parts"]:
        lines += ["", part["title"]]
        for name, *cells in part["table"]:
            lines.append(f"{name:<20}" + "".join(f"{cell:>16}" for cell in cells))
        lines += [f"{caption}: {figure}" for caption, figure in part["figures"]]
    return "\n".join([*lines, "", *summary["notes"]])
