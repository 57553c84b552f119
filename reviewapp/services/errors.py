"""Why a service did nothing. Each message is a sentence for the user."""


class Refused(Exception):
    status = 400


class Conflict(Refused):
    """Someone else got there first, or the item is no longer in a state for this."""

    status = 409


class TooLarge(Refused):
    status = 413


class StorageFailed(Refused):
    status = 507


class InvalidAnswers(Refused):
    status = 422

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {problem}" for name, problem in problems.items()))
        self.problems = problems
