"""The ways in which files reach an installation during a fault run. Each fills one project."""

import hashlib
import io
from datetime import UTC, datetime

from PIL import Image, ImageDraw
from reportlab.pdfgen.canvas import Canvas

from tests.services.intake.mail import samples as mail
from tests.stack.dovecot import PASSWORD

ADD_MAILBOX = """
from reviewapp.services.intake.mail import mailboxes
project = Project.objects.get(slug="invoices")
mailbox = Mailbox(project=project, host="127.0.0.1", port={port}, username={user!r})
mailboxes.prepare(mailbox, dict(password={password!r}))
mailboxes.save(mailbox)
"""
ADD_LOGBOOK = """
from tests.services.intake.logbooks.steps import add_logbook
add_logbook(Project.objects.get(slug="elog"), "olog", {url!r})
"""


def pdf_of(lines, size):
    """Each line is a text, or the cells of a table's row."""
    canvas = Canvas(saved := io.BytesIO(), pagesize=size, invariant=True)
    for row, line in enumerate(lines):
        for column, cell in enumerate([line] if isinstance(line, str) else line):
            canvas.drawString(15 + 110 * column, size[1] - 25 - 22 * row, cell)
    canvas.save()
    return saved.getvalue()


def tiny_receipt(number):
    lines = [f"Corner Shop {number % 17}", f"{number % 90 + 1} Market Street, Leeds"]
    lines += [f"Date 2024-03-{number % 28 + 1:02}", f"Bread and milk {number + 1}.50"]
    return pdf_of([*lines, f"Total EUR {number + 1}.50", "Thank you for your visit"], (220, 160))


def tiny_invoice(number):
    lines = [f"Tea Trading {number % 7} Ltd", f"Invoice no. {1000 + number}", "Date 2024-03-15"]
    lines += [("Description", "Quantity", "Unit price", "Amount")]
    lines += [("Green tea", str(number + 1), "2.00", f"{2 * number + 2}.00")]
    lines += [("Delivery", "1", "5.00", "5.00"), ("Total EUR", "", "", f"{2 * number + 7}.00")]
    return pdf_of(lines, (460, 200))


def tiny_plot(number):
    image = Image.new("RGB", (160, 120), "white")
    ImageDraw.Draw(image).line([(x, (x * number + x * x) % 120) for x in range(0, 160, 8)], "navy")
    image.putpixel((0, 0), (number % 256, number // 256, 0))
    image.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


class Source:
    origins = 1  # of each item

    def __init__(self, app):
        self.app, self.sent = app, set()

    def send_one(self):
        """It counts as sent once the other side has it."""
        data = self.make(number := len(self.sent))
        if self.deliver(number, data):
            self.sent.add(hashlib.sha256(data).hexdigest())

    def hurry(self):
        """As an admin does with the button that checks a source now."""

    def _set_up(self, script):
        self.app.environment["REVIEWAPP_WEBHOOK_NETWORKS"] = "127.0.0.1/32"
        assert self.app.token  # which makes the data folder
        self.app.run("shell", "-c", script)


class Uploads(Source):
    project, name, make = "receipts", "uploads", staticmethod(tiny_receipt)
    origins = 0

    def deliver(self, number, data):
        status = self.app.upload(self.project, f"{number}.pdf", data).status
        assert status in (200, 201, 503)
        return status != 503


class Mailbox(Source):
    project, name, make = "invoices", "e-mails", staticmethod(tiny_invoice)

    def __init__(self, app, dovecot):
        super().__init__(app)
        self.dovecot, self.user = dovecot, next(dovecot.users)
        dovecot.maildir(self.user)
        app.environment["SSL_CERT_FILE"] = str(dovecot.authority)
        self._set_up(ADD_MAILBOX.format(port=dovecot.port, user=self.user, password=PASSWORD))

    def deliver(self, number, data):
        parts = mail.text(), mail.attached(f"{number}.pdf", data)
        return self.dovecot.deliver(self.user, mail.mail(*parts, subject=f"Invoice {number}"))

    def hurry(self):
        self.app.query("UPDATE reviewapp_mailbox SET next_check_at = NULL RETURNING id")


class Logbook(Source):
    project, name, make = "elog", "logbook images", staticmethod(tiny_plot)

    def __init__(self, app, olog):
        super().__init__(app)
        self.olog = olog
        self._set_up(ADD_LOGBOOK.format(url=olog.url))

    def deliver(self, number, data):
        self.olog.attach(self.olog.add(datetime.now(UTC)), f"{number}.png", data)
        return True

    def hurry(self):
        self.app.query("UPDATE reviewapp_logbook SET resting_until = NULL RETURNING id")
