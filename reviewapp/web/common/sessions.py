"""Django's sessions in the database. Every request reads one, so that query is prepared."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.services.common import prepared


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if found := _unexpired(self.session_key, timezone.now()):
            return found[0]
        self._session_key = None  # so that a key that we did not give out is never stored
        return None


@prepared.objects
def _unexpired(key: str | None, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
