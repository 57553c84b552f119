"""PostgreSQL under SQLite's rule: transactions take turns, and reading never waits.

Both databases then have one writer at a time. Two workers cannot both miss a duplicate invoice,
and no order of locking rows can deadlock two transactions.
"""

from django.db.backends.postgresql import base

# Sent as a statement, because connection poolers refuse options at start-up. A frozen process
# loses its turn before those that wait behind it give up.
TAKE_TURN = """
    SET LOCAL idle_in_transaction_session_timeout = '30s';
    SET LOCAL lock_timeout = '60s';
    SELECT pg_advisory_xact_lock(hashtext('reviewapp'))
"""


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        """Django turns autocommit off on entering the outermost `atomic`."""
        super().set_autocommit(autocommit)
        if not autocommit:
            try:
                with self.cursor() as cursor:
                    cursor.execute(TAKE_TURN)
            except BaseException:
                self.close()  # `atomic` was never entered, so nothing else would roll back
                raise
