"""A project's mailbox, and the messages that have been taken from it."""

from django.db import models
from django.utils import timezone

from reviewapp.models.projects import Project


class Mailbox(models.Model):
    class Security(models.TextChoices):
        TLS = "tls", "TLS (usually port 993)"
        STARTTLS = "starttls", "STARTTLS (usually port 143)"

    class SignIn(models.TextChoices):
        PASSWORD = "password", "Password"
        APP = "app", "OAuth 2, as an app (Microsoft 365)"
        REFRESH_TOKEN = "refresh_token", "OAuth 2, with a refresh token"

    project = models.OneToOneField(Project, models.CASCADE, related_name="mailbox")
    host = models.CharField(max_length=253)
    port = models.PositiveIntegerField(default=993)
    security = models.CharField(max_length=10, choices=Security, default=Security.TLS)
    username = models.CharField(max_length=320)
    folder = models.CharField(max_length=255, default="INBOX")
    since = models.DateField(null=True, blank=True)
    sign_in = models.CharField(max_length=15, choices=SignIn, default=SignIn.PASSWORD)
    token_url = models.CharField(max_length=2000, blank=True)
    client_id = models.CharField(max_length=500, blank=True)
    scope = models.CharField(max_length=1000, blank=True)
    # Encrypted by services.common.stored_secrets.
    password = models.TextField(blank=True)
    client_secret = models.TextField(blank=True)
    refresh_token = models.TextField(blank=True)
    revision = models.PositiveIntegerField(default=0)  # rises with each save, which ends a check

    # Messages up to this one have been taken, for as long as the folder keeps its UIDVALIDITY.
    uid_validity = models.BigIntegerField(default=0)
    last_uid = models.BigIntegerField(default=0)
    refusals = models.PositiveSmallIntegerField(default=0)  # by the server, of the next message
    waiting = models.PositiveIntegerField(default=0)
    next_check_at = models.DateTimeField(null=True)  # also the lease of a check that is running
    checked_at = models.DateTimeField(null=True)  # the last time that the folder was read
    error = models.TextField(blank=True)

    @property
    def servers(self) -> str:
        """Those that are sent its secrets, or a token made from them."""
        return f"{self.host} {self.token_url}"


class TakenMessage(models.Model):
    """Its sender and subject are kept only while it is listed with a problem."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="messages", db_index=False)
    fingerprint = models.CharField(max_length=32)
    taken_at = models.DateTimeField(default=timezone.now)
    item_count = models.PositiveIntegerField(default=0)  # new items
    problem = models.TextField(blank=True)
    sender = models.CharField(max_length=500, blank=True)
    subject = models.CharField(max_length=500, blank=True)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "fingerprint", name="message_taken_once")]
        indexes = [
            models.Index("project", "item_count", name="messages_to_count"),
            models.Index(
                "project", "id", condition=models.Q(problem__gt=""), name="listed_messages"
            ),
        ]
