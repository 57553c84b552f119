from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    ADMIN = "admin"
    ANALYST = "analyst"
    VIEWER = "viewer"
    SUBMITTER = "submitter"


class User(AbstractUser):
    role = models.CharField(max_length=10, choices=Role, default=Role.REVIEWER)

    # Who this is at the single sign-on provider, and the role that their groups last gave them.
    sso_issuer = models.CharField(max_length=255, blank=True)
    sso_subject = models.CharField(max_length=255, blank=True)
    sso_role = models.CharField(max_length=10, blank=True)

    class Meta(AbstractUser.Meta):
        constraints = [
            models.UniqueConstraint(
                "sso_issuer",
                "sso_subject",
                condition=models.Q(sso_subject__gt=""),
                name="one_account_per_identity",
            )
        ]

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_submitter(self) -> bool:
        return self.role == Role.SUBMITTER

    @property
    def is_viewer(self) -> bool:
        return self.role == Role.VIEWER

    @property
    def can_open_files(self) -> bool:
        return self.role != Role.ANALYST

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
