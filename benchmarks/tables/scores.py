"""When a row that was read counts as right."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from reviewapp.schema.fields import Row
from reviewapp.schema.values import fold

SameText = Callable[[str, str], bool]


def same_text(read: str, labelled: str) -> bool:
    return read == labelled


def one_holds_the_other(read: str, labelled: str) -> bool:
    return bool(read and labelled) and (read in labelled or labelled in read)


def any_text(read: str, labelled: str) -> bool:
    return True


@dataclass
class RowScore:
    """A row is right if its amount is, and its description by `same`."""

    same: SameText
    right: int = 0
    read: int = 0
    labelled: int = 0

    def add(self, read: list[Row], labelled: list[Row]) -> bool:
        """Whether the whole table is right."""
        left = list(labelled)
        for row in read:
            if match := next((other for other in left if self._is_same(row, other)), None):
                left.remove(match)
        self.right += len(labelled) - len(left)
        self.read += len(read)
        self.labelled += len(labelled)
        return not left and len(read) == len(labelled)

    def _is_same(self, a: Row, b: Row) -> bool:
        return Decimal(a["amount"] or 0) == Decimal(b["amount"] or 0) and self.same(
            fold(a["description"] or ""), fold(b["description"] or "")
        )

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.read + self.labelled, 1)
