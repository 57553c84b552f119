"""The share of awkward files that are read wholly right, from the file to its values.

python -m benchmarks.cases FOLDER

The folder has a `wanted.json`: for each file, its project and the values wanted. `flagged` means
that a person must be asked. `benchmarks.cases.draw` makes such a folder.
"""

import argparse
import json
from pathlib import Path
from typing import Any, cast

from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.fields import Kind
from reviewapp.schema.limits import UnreadableFile
from reviewapp.schema.readings import FieldReading
from reviewapp.schema.reasons import OVERRIDES
from reviewapp.schema.values import same_value
from worker import engine


def faults(path: Path, case: dict[str, Any]) -> tuple[dict[str, str], set[str]]:
    """What was read in place of each wanted value that is wrong, and the reasons for review."""
    fields = BUILTIN_PROJECTS[case["project"]][2]
    (content,) = engine.read(Kind.DOCUMENTS, [path.read_bytes()], previews=False)
    if isinstance(content, UnreadableFile):
        raise content
    readings = cast(dict[str, FieldReading], engine.predict(content, fields, None))
    reasons = {str(r) for each in readings.values() for r in each.reasons if r in OVERRIDES}
    wrong = {
        spec.name: f"{readings[spec.name].value}, not {case['fields'][spec.name]}"
        for spec in fields
        if spec.name in case["fields"]
        and not same_value(spec.type, readings[spec.name].value, case["fields"][spec.name])
    }
    if case["fields"].get("flagged") and not reasons:
        wrong["flagged"] = "no reason for review"
    return wrong, reasons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    cases = json.loads((arguments.folder / "wanted.json").read_text("utf-8"))
    files = whole = values = wrong_values = alarms = 0
    for name, case in cases.items():
        if BUILTIN_PROJECTS[case["project"]][1] != Kind.DOCUMENTS:
            continue
        try:
            wrong, reasons = faults(arguments.folder / name, case)
        except UnreadableFile as refusal:
            print(f"{name}: refused, and not counted. {refusal}")
            continue
        is_alarm = bool(reasons) and not wrong and not case["fields"].get("flagged")
        if wrong or is_alarm:
            print(f"{name}: {wrong or 'right'} {sorted(reasons)}")
        files, whole, alarms = files + 1, whole + (not wrong), alarms + is_alarm
        values, wrong_values = values + len(case["fields"]), wrong_values + len(wrong)
    print(f"{whole} of {files} files wholly right; {alarms} of these have a reason for review.")
    print(f"{values - wrong_values} of {values} values right ({1 - wrong_values / values:.1%}).")


if __name__ == "__main__":
    main()
