"""Setting up a project's mailbox, testing it, and listing the messages that could not be used."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.models import Mailbox, Project, TakenMessage
from reviewapp.services.common import addresses, stored_secrets
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail import imap

SignIn = Mailbox.SignIn
TEST_SECONDS = 20
WHICH_MESSAGES = ("host", "username", "folder", "since")
OAUTH = ("token_url", "client_id", "scope")
SETTINGS = (*WHICH_MESSAGES, "port", "security", "sign_in", *OAUTH)
SECRETS = ("password", "client_secret", "refresh_token")
# The secrets that each way of signing in uses. The first is required.
SECRETS_USED = {
    SignIn.PASSWORD: ("password",),
    SignIn.APP: ("client_secret",),
    SignIn.REFRESH_TOKEN: ("refresh_token", "client_secret"),
}


def prepare(mailbox: Mailbox, typed: Mapping[str, str]) -> None:
    """Check its settings, and put in the secrets that were typed. Empty ones keep those saved."""
    if mailbox.sign_in == SignIn.PASSWORD:
        mailbox.token_url = mailbox.client_id = mailbox.scope = ""
    elif not (mailbox.token_url and mailbox.client_id):
        raise Refused("OAuth 2 needs the token address and the client ID.")
    else:
        addresses.target_of(mailbox.token_url)
    addresses.checked_address(mailbox.host, mailbox.port)
    if not (mailbox.username + typed.get("password", "")).isprintable():
        raise Refused("The user name or password has a line break or another control character.")
    used = SECRETS_USED[SignIn(mailbox.sign_in)]
    for name in SECRETS:
        old, new = (getattr(mailbox, name), typed.get(name, "")) if name in used else ("", "")
        setattr(mailbox, name, stored_secrets.updated(old, new, server=mailbox.servers))
    if not getattr(mailbox, used[0]):
        raise Refused(f"Enter the {used[0].replace('_', ' ')}.")


def count_messages(mailbox: Mailbox) -> int:
    """The test of a mailbox: it signs in and looks, and takes nothing."""
    with imap.open_folder(mailbox, TEST_SECONDS) as folder:
        return len(folder.uids_after(0, mailbox.since))


@transaction.atomic
def save(mailbox: Mailbox) -> None:
    """It is checked at once. Another folder, or another first day, is read from its start."""
    stored = Mailbox.objects.filter(project=mailbox.project).first() or Mailbox(
        project=mailbox.project
    )
    if any(getattr(stored, name) != getattr(mailbox, name) for name in WHICH_MESSAGES):
        stored.uid_validity = stored.last_uid = stored.refusals = stored.waiting = 0
    for name in (*SETTINGS, *SECRETS):
        setattr(stored, name, getattr(mailbox, name))
    stored.revision += 1
    stored.next_check_at, stored.checked_at, stored.error = None, None, ""
    stored.save()


def check_now(project: Project) -> None:
    Mailbox.objects.filter(project=project).update(next_check_at=None)


def remove(project: Project) -> None:
    """The record of taken messages stays, so that adding the mailbox again repeats nothing."""
    Mailbox.objects.filter(project=project).delete()


def listed(project: Project) -> QuerySet[TakenMessage]:
    return project.messages.filter(problem__gt="").order_by("-pk")


def dismiss(messages: QuerySet[TakenMessage]) -> None:
    messages.update(problem="", sender="", subject="", sent_at=None)
