"""Where results go: tables for people, and rows for programs."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TextIO


@dataclass(frozen=True)
class Report:
    text: TextIO
    rows: TextIO

    def row(self, **values: object) -> None:
        print(json.dumps(values), file=self.rows, flush=True)

    def table(self, title: str, head: Sequence[str], body: Iterable[Sequence[object]]) -> None:
        """In Markdown, as the docs have it."""
        lines = [head, ["---"] * len(head), *body]
        cells = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
        self.text.write(f"{title}\n\n{cells}\n")
        self.text.flush()
