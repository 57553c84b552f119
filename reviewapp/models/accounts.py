from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    ADMIN = "admin"
    ANALYST = "analyst"


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=Role, default=Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_review(self) -> bool:
        return self.role in (Role.ADMIN, Role.REVIEWER)

    @property
    def can_report(self) -> bool:
        return self.role in (Role.ADMIN, Role.ANALYST)


class Token(models.Model):
    """An API token. Only its hash is kept, so a copy of the database cannot sign in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)
