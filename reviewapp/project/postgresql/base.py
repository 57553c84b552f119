"""PostgreSQL under SQLite's rule: a transaction excludes all others, and reading never waits.

Code that asks for less, through `project.locks`, runs side by side.
"""

from django.db.backends.postgresql import base

from reviewapp.project import locks

# Sent as statements, because connection poolers refuse options at start-up. A frozen process
# loses its locks before those that wait behind it give up.
TIMEOUTS = "SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL lock_timeout = '60s'"


class DatabaseWrapper(base.DatabaseWrapper):
    # None stands for the lock that excludes everyone.
    next_locks: locks.Narrow | None = None
    held_locks: locks.Narrow | None = None

    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """Django turns autocommit off on entering the outermost `atomic`."""
        super().set_autocommit(autocommit)
        if not autocommit:
            # Used once, so that a transaction in an `on_commit` hook does not inherit them.
            self.held_locks, self.next_locks = self.next_locks, None
            take = self.held_locks.statement if self.held_locks else locks.EVERYONE
            try:
                with self.cursor() as cursor:
                    cursor.execute(f"{TIMEOUTS}; {take}")
            except BaseException:
                self.close()  # `atomic` was never entered, so nothing else would roll back
                raise
