"""From a real mail server, through the real engine, to the accounting system's import file."""

from reviewapp.models import Item, Review, State
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.fields import Kind
from reviewapp.schema.reasons import Reason
from reviewapp.services.intake.mail import fetching
from reviewapp.services.projects import definitions
from reviewapp.services.scoring import claims, pipeline
from tests.services.coding.accounts import add_account, import_rows
from tests.services.intake.mail.samples import attached, embedded, html, mail, multipart, picture
from tests.steps import datev_rows
from tests.worker.einvoices.samples import IBAN, OTHER_IBAN, ubl
from worker import engine

XRECHNUNG = "urn:cen.eu:en16931:2017#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"


def invoice_mail(number, date, iban):
    changes = ("ID(R-1042)", f"CustomizationID({XRECHNUNG}) ID({number})"), ("2024-03-05", date)
    logo = embedded("logo.png", picture(180, 60))
    body = multipart("related", html('Ihre Rechnung <img src="cid:logo.png@mail">'), logo)
    return mail(body, attached(f"{number}.xml", ubl(*changes, (IBAN, iban))), subject=number)


def test_a_mailed_xrechnung_reaches_datev_with_nobody_opening_it(
    admin, site, api, dovecot, account
):
    project = definitions.create("invoices", Kind.DOCUMENTS, BUILTIN_PROJECTS["invoices"][2])
    add_account(project)
    import_rows(project, admin, f"70001,Łąka Tea GmbH,DE136695976,{IBAN},4930")
    site.post("/projects/invoices/mailbox", account)
    datev = {"name": "DATEV", "kind": "datev", "options": {"consultant": 1001, "client": 1}}
    layout = api.post("/api/projects/invoices/layouts", datev, "application/json").json()["id"]

    def receive_and_close_a_batch(message):
        dovecot.deliver(account["username"], message)
        site.post("/projects/invoices/mailbox/act", {"check": ""})
        fetching.check(project.mailbox.pk)
        while claim := claims.take(Kind.DOCUMENTS):
            pipeline.score_claim(engine, claim)
        return api.post(f"/api/projects/invoices/batches?layout={layout}").status_code

    first = invoice_mail("R-1", "2024-03-05", IBAN)
    assert receive_and_close_a_batch(first) == 201
    [row] = datev_rows(api.get("/api/projects/invoices/batches/1?format=layout"))
    booked = {
        "Konto": "70001", "Gegenkonto (ohne BU-Schlüssel)": "4930", "BU-Schlüssel": "9",
        "Umsatz (ohne Soll/Haben-Kz)": "119,00", "Soll/Haben-Kennzeichen": "H",
        "Belegfeld 1": "R-1",
    }  # fmt: skip
    assert {heading: row[heading] for heading in booked} == booked

    assert receive_and_close_a_batch(b"Received: once more\r\n" + first) == 409  # nothing to export
    assert Item.objects.count() == 1

    assert receive_and_close_a_batch(invoice_mail("R-2", "2024-03-20", OTHER_IBAN)) == 409
    [waiting] = Item.objects.get(name="R-2.xml", state=State.REVIEW).entries.filter(waiting=True)
    assert waiting.field.name == "iban" and Reason.CHANGED_IBAN in waiting.reasons
    assert not Review.objects.exists()
