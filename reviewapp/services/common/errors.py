"""Why a service did nothing. Each message is a sentence for the user."""

import errno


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


def is_disk_full(error: BaseException | None) -> bool:
    """As the system, SQLite or PostgreSQL says it, in this error or one that caused it."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error, "sqlstate", None) == "53100"
        or is_disk_full(error.__cause__)
    )
