"""Reading one folder by IMAP over TLS. It is opened read-only, so no message is changed."""

import base64
import imaplib
import re
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date

from django.utils.dates import MONTHS_3

from reviewapp.models import Mailbox
from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.services.common import addresses, stored_secrets
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail import oauth
from reviewapp.services.intake.mail.oauth import SignInRefused, quoted

TIMEOUT_SECONDS = 30  # of silence


class MessageRefused(Refused):
    """The server will not send one message."""


class _Client(imaplib.IMAP4):
    """On a socket that is already connected, to the address that was checked."""

    def __init__(self, host: str, connected: socket.socket) -> None:
        self.connected = connected
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self.connected

    def read(self, size: int) -> bytes:
        if size > MAX_FILE_BYTES + 1:
            raise self.abort("It sent more than was asked for.")
        return super().read(size)


class Folder:
    def __init__(self, client: imaplib.IMAP4, name: str) -> None:
        self.client = client
        status, said = client.select(_string(_utf7(name)), readonly=True)
        if status != "OK":
            raise Refused(f"The folder “{name}” cannot be opened. The server said: {_said(said)}")
        self.uid_validity, self.next_uid = self._number("UIDVALIDITY"), self._number("UIDNEXT")

    def _number(self, name: str) -> int:
        return int(self.client.response(name)[1][-1] or 0)

    def uids_after(self, last: int, since: date | None) -> list[int]:
        day = since and f"{since.day}-{str(MONTHS_3[since.month]).title()}-{since.year:04}"
        terms = [f"UID {last + 1}:* UNDELETED", *([f"SINCE {day}"] if day else [])]
        status, lines = self.client.uid("SEARCH", *terms)
        if status != "OK":
            raise Refused(f"The folder cannot be searched. The server said: {_said(lines)}")
        uids = (int(uid) for line in lines for uid in (line or b"").split())
        return sorted(uid for uid in uids if uid > last)  # "*" always matches the newest

    def fetch(self, uid: int) -> bytes | None:
        """Up to one byte over the limit. None if the message has gone."""
        status, parts = self.client.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{MAX_FILE_BYTES + 1}>)")
        if data := next((part[1] for part in parts if isinstance(part, tuple)), None):
            return bytes(data)
        if uid not in self.uids_after(uid - 1, None):
            return None
        said = f" It said: {_said(parts)}" if status != "OK" else ""
        raise MessageRefused(f"The server would not send message {uid}.{said}")


@contextmanager
def open_folder(mailbox: Mailbox, seconds: float) -> Iterator[Folder]:
    """The connection is cut after `seconds`, however slowly the server answers. Raises Refused."""
    address = addresses.checked_address(mailbox.host, mailbox.port)
    if mailbox.sign_in == Mailbox.SignIn.PASSWORD:
        secret = stored_secrets.decrypt(mailbox.password, server=mailbox.servers)
    else:
        secret = oauth.access_token(mailbox)
    context, is_tls = ssl.create_default_context(), mailbox.security == Mailbox.Security.TLS
    with _plain_errors(mailbox, secret), _connection(address, mailbox.port, seconds) as plain:
        connected = context.wrap_socket(plain, server_hostname=mailbox.host) if is_tls else plain
        with closing(connected):
            client = _Client(mailbox.host, connected)
            try:
                if not is_tls:
                    client.starttls(context)
                _sign_in(client, mailbox, secret)
                yield Folder(client, mailbox.folder)
                with suppress(OSError, imaplib.IMAP4.error):
                    client.logout()
            finally:
                with suppress(OSError):
                    client.shutdown()


@contextmanager
def _connection(address: str, port: int, seconds: float) -> Iterator[socket.socket]:
    is_cut = threading.Event()

    def cut() -> None:
        is_cut.set()
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    plain = socket.create_connection((address, port), min(seconds, TIMEOUT_SECONDS))
    with plain, plain.dup() as handle:  # TLS takes the first socket over
        timer = threading.Timer(seconds, cut)
        timer.daemon = True
        timer.start()
        try:
            yield plain
        except (OSError, imaplib.IMAP4.error) as error:
            if is_cut.is_set():
                raise TimeoutError from error
            raise
        finally:
            timer.cancel()


@contextmanager
def _plain_errors(mailbox: Mailbox, secret: str) -> Iterator[None]:
    """Without their causes, which could carry the secret into a log."""
    server = f"{mailbox.host}, port {mailbox.port},"
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise Refused(f"The server's certificate is not trusted: {error.verify_message}") from None
    except ssl.SSLError:
        raise Refused(f"TLS with {server} failed. Check the port and the encryption.") from None
    except TimeoutError:
        raise Refused(f"The server {server} did not answer in time.") from None
    except OSError as error:
        raise Refused(f"The connection to {server} failed: {error.strerror or error}.") from None
    except (imaplib.IMAP4.error, ValueError) as error:
        raise Refused(f"The server broke off: {quoted(str(error), secret)}") from None


def _sign_in(client: imaplib.IMAP4, mailbox: Mailbox, secret: str) -> None:
    def authenticate(method: str, proof: str) -> None:
        answers = iter([proof.encode()])  # a refusal may come as a challenge, to be answered empty
        client.authenticate(method, lambda challenge: next(answers, b""))

    try:
        if mailbox.sign_in != Mailbox.SignIn.PASSWORD:
            authenticate("XOAUTH2", f"user={mailbox.username}\1auth=Bearer {secret}\1\1")
        elif "AUTH=PLAIN" in client.capabilities:  # LOGIN takes only ASCII
            authenticate("PLAIN", f"\0{mailbox.username}\0{secret}")
        elif not (mailbox.username + secret).isascii():
            raise SignInRefused("This server takes only ASCII in a user name or password.")
        else:
            client.login(_string(mailbox.username), secret)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        said = quoted(_text(error.args[0]), secret)
        raise SignInRefused(f"The sign-in was refused. The server said: {said}") from None


def _string(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _utf7(name: str) -> str:
    """IMAP's own form of UTF-7, in which folders are named (RFC 3501, 5.1.3)."""

    def encoded(run: re.Match[str]) -> str:
        return f"&{base64.b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return re.sub(r"[^ -~]+", encoded, name.replace("&", "&-"))


def _said(lines: list) -> str:
    return quoted(_text(lines[-1]))


def _text(said: object) -> str:
    return said.decode(errors="replace") if isinstance(said, bytes) else str(said)
