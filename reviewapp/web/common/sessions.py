"""Django's sessions and users. Every request reads one of each, so both queries are prepared."""

from datetime import datetime

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.models import User
from reviewapp.services.common import prepared


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        if found := _unexpired(self.session_key, timezone.now()):
            return found[0]
        self._session_key = None  # so that a key that we did not give out is never stored
        return None


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)


@prepared.objects
def _user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


@prepared.objects
def _unexpired(key: str | None, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)
