import gzip
import socket
import threading
from datetime import date, timedelta
from ipaddress import ip_network

import pytest
from django.utils.html import escape

from reviewapp.models import Item, Mailbox
from reviewapp.services import deletion
from reviewapp.services.common import storage
from reviewapp.services.common.errors import Refused, StorageFailed
from reviewapp.services.intake.mail import fetching, imap, mailboxes
from reviewapp.services.operations import backups, doctor
from tests.services.intake.mail.samples import attached, mail, pdf, text
from tests.stack.dovecot import CLIENT_SECRET
from tests.stack.servers import free_port, wait_until

PAGE = "/projects/bills/mailbox"


def invoice(number):
    """All have the same headers, as from a scanner."""
    return mail(text(), attached(f"{number}.pdf", pdf(number)))


def check(project):
    mailboxes.check_now(project)
    fetching.check(Mailbox.objects.get(project=project).pk)
    return sorted(project.items.filter(deleted_at=None).values_list("name", flat=True))


def press_test(site, form):
    return site.post(PAGE, form | {"test": "1"}).text


def test_each_message_is_taken_once_and_left_as_it_was(bills, site, dovecot, account):
    user = account["username"]
    first = dovecot.deliver(user, invoice(1))
    dovecot.deliver(user, invoice(2))
    dovecot.deliver(
        user, mail(text("Thank you"), subject="<b>Re</b>", date="5 Mar 2024 10:30 +2300")
    )
    assert "has 3 messages" in press_test(site, account)
    assert not Mailbox.objects.exists()
    site.post(PAGE, account)
    assert check(bills) == check(bills) == ["1.pdf", "2.pdf"]
    assert [path.name[-2:] for path in dovecot.maildir(user).glob("*/17*")] == [
        "st"
    ] * 3  # no flags

    deletion.delete(Item.objects.get(name="2.pdf").pk, force=True)
    validity = Mailbox.objects.get().uid_validity
    first.unlink()
    dovecot.renumber(user)
    dovecot.deliver(user, invoice(3))  # it gets a UID that has been seen before
    assert check(bills) == ["1.pdf", "3.pdf"]
    assert Mailbox.objects.get().uid_validity != validity

    [listed] = mailboxes.listed(bills)
    page = site.get(PAGE).text
    assert "shows no amount" in page and escape("<b>Re</b>") in page
    assert "1 e-mail could not be used" in site.get("/projects/bills/").text
    site.post(f"{PAGE}/act", {"dismiss": listed.pk})
    site.post(f"{PAGE}/act", {"remove": ""})
    site.post(PAGE, account)
    assert check(bills) == ["1.pdf", "3.pdf"]
    assert not bills.messages.exclude(subject="").exists()


def test_a_fault_of_the_machine_loses_no_message(bills, site, dovecot, account, monkeypatch):
    both = mail(attached("2.pdf", pdf(2)), attached("3.pdf", pdf(3)))
    for message in (invoice(1), both):
        dovecot.deliver(account["username"], message)
    site.post(PAGE, account)
    write = storage.write

    def fill_up(name, data):
        if data == pdf(3):
            raise StorageFailed("The disk is full.")
        write(name, data)

    monkeypatch.setattr(storage, "write", fill_up)
    assert check(bills) == ["1.pdf", "2.pdf"]
    assert "The disk is full." in site.get("/projects/bills/").text
    monkeypatch.setattr(storage, "write", write)
    assert check(bills) == ["1.pdf", "2.pdf", "3.pdf"]
    assert not Mailbox.objects.get().error and not mailboxes.listed(bills)


def test_a_message_that_cannot_be_had_is_listed_and_passed(
    bills, site, dovecot, account, monkeypatch
):
    for message in (invoice(1), invoice(2) + bytes(2000), invoice(3)):
        dovecot.deliver(account["username"], message)
    site.post(PAGE, account)
    fetch = imap.Folder.fetch

    def refuse_the_first(folder, uid):
        if uid == 1:
            raise imap.MessageRefused("The server would not send message 1.")
        return fetch(folder, uid)

    monkeypatch.setattr(imap.Folder, "fetch", refuse_the_first)
    monkeypatch.setattr(fetching, "MAX_FILE_BYTES", 2000)
    monkeypatch.setattr(fetching, "MOST_REFUSALS", 2)
    assert check(bills) == []
    assert check(bills) == ["3.pdf"]
    large, refused = mailboxes.listed(bills)
    assert "over the limit" in large.problem and large.subject == "Invoice"
    assert "would not send" in refused.problem


def test_a_folder_a_first_day_and_starttls(bills, site, dovecot, account):
    dovecot.deliver(account["username"], invoice(1), "Eing&AOQ-nge &- Co")
    form = account | {
        "folder": "Eingänge & Co",
        "security": "starttls",
        "port": dovecot.starttls_port,
    }
    site.post(PAGE, form | {"since": date.today() + timedelta(days=2)})
    assert check(bills) == []
    site.post(PAGE, form | {"since": "2020-01-01", "password": ""})
    assert check(bills) == ["1.pdf"]


def test_the_test_button_names_the_cause(bills, site, dovecot, account, settings, monkeypatch):
    causes = {
        "sign-in was refused": {"password": "wrong"},
        "cannot be opened": {"folder": "Missing"},
        "Connection refused": {"port": free_port()},
        "Check the port": {"port": dovecot.starttls_port},
        "Enter the password": {"password": ""},
        "control character": {"username": "a\r\nb"},
        "only the server": {"host": "imaps://127.0.0.1"},
    }
    for cause, change in causes.items():
        assert cause in press_test(site, account | change)
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate is not trusted" in press_test(site, account)

    site.post(PAGE, account)
    settings.WEBHOOK_NETWORKS = []
    assert "REVIEWAPP_WEBHOOK_NETWORKS" in press_test(site, account)
    check(bills)
    with pytest.raises(Refused, match=r"bills: .* private address"):
        doctor._mail()


@pytest.mark.django_db(transaction=True)
def test_the_password_is_not_given_away(bills, site, account, settings, tmp_path, caplog):
    caplog.set_level("DEBUG")
    site.post(PAGE, account)
    check(bills)
    backups.write(tmp_path / "backup")
    saved = gzip.decompress((tmp_path / "backup/tables/reviewapp_mailbox.jsonl.gz").read_bytes())
    texts = (
        site.get(PAGE).text,
        press_test(site, account | {"port": ""}),
        caplog.text,
        saved.decode(),
    )
    assert account["username"] in texts[0] and account["username"] in texts[-1]
    assert not any(part in each for part in ("Tür", r"T\u00fcr") for each in texts)

    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.0/8")]
    elsewhere = account | {"host": "127.0.0.2", "password": ""}
    assert "saved for another server" in site.post(PAGE, elsewhere).text


def test_oauth_as_an_app_and_with_a_refresh_token(bills, site, dovecot, account):
    dovecot.deliver(account["username"], invoice(1))
    form = account | {
        "sign_in": "app",
        "token_url": f"{dovecot.provider_url}/token",
        "client_id": "a",
    }
    refusal = press_test(site, form | {"client_secret": "mistyped"})
    assert "No token was given" in refusal and "mistyped" not in refusal
    form |= {"client_secret": CLIENT_SECRET}
    assert "sign-in was refused" in press_test(site, form | {"username": "other@firm.test"})
    site.post(PAGE, form)
    assert check(bills) == ["1.pdf"]
    assert not Mailbox.objects.get().password

    dovecot.provider.refresh_token = "once"
    site.post(PAGE, form | {"sign_in": "refresh_token", "refresh_token": "once"})
    for number in (2, 3):
        dovecot.deliver(account["username"], invoice(number))
        assert len(check(bills)) == number


@pytest.mark.django_db(transaction=True)
def test_a_silent_server_holds_up_nothing_else(bills, receipts, site, dovecot, account):
    dovecot.deliver(account["username"], invoice(1))
    before = set(threading.enumerate())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.post(PAGE, account | {"port": silent.getsockname()[1]})
        site.post("/projects/receipts/mailbox", account)
        fetching.check_due()
        silent.settimeout(120)
        with silent.accept()[0]:
            wait_until(receipts.items.exists)
    wait_until(lambda: Mailbox.objects.get(project=bills).error)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert not bills.items.exists()


def test_a_server_that_never_finishes_its_answer_is_cut_off(bills, site, account):
    def drip():
        with slow.accept()[0] as connection, pytest.raises(OSError):
            while not threading.Event().wait(0.02):
                connection.sendall(b"*")

    with socket.create_server(("127.0.0.1", 0)) as slow:
        site.post(PAGE, account | {"port": slow.getsockname()[1], "security": "starttls"})
        threading.Thread(target=drip, daemon=True).start()
        with pytest.raises(Refused, match="in time"), imap.open_folder(Mailbox.objects.get(), 0.3):
            pass
