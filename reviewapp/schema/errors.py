"""Ways in which printed or typed text fails to be a value. Each message is for the user."""


class InvalidValue(ValueError):
    pass


class AmbiguousValue(InvalidValue):
    """The text is a value, but could be more than one."""


class InvalidCell(InvalidValue):
    """The message names the cell. `row` counts from 0, and `column` is the column's name."""

    def __init__(self, row: int, column: str, problem: str) -> None:
        super().__init__(f"Row {row + 1}, {column}: {problem}")
        self.row, self.column, self.problem = row, column, problem
