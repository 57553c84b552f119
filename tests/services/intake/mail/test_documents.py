import contextlib
import random

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7

from reviewapp.services.common.errors import Refused
from reviewapp.services.intake.mail import documents, eml
from tests.services.intake.mail import samples
from tests.services.intake.mail.samples import (
    attached,
    embedded,
    forwarded,
    html,
    mail,
    msg,
    multipart,
    part,
    pdf,
    picture,
    text,
)
from tests.services.intake.test_files_in import zipped

LOGO, PHOTO = picture(180, 60), picture(600, 800, "JPEG")
INVOICE = attached("bill.pdf", pdf())
SIGNATURE = attached("smime.p7s", b"\x30", "application/pkcs7-signature")


def showing(name, content, size="", words="Kind regards"):
    body = multipart(
        "alternative", text(words), html(f'{words} <img src="cid:{name}@mail" {size}>')
    )
    return multipart("related", body, embedded(name, content))


def smime(entity, *, encrypted=False):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    certificate = x509.load_pem_x509_certificate(authority.cert_pem.bytes())
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    how = serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary]
    if encrypted:
        data = (
            pkcs7.PKCS7EnvelopeBuilder().set_data(entity).add_recipient(certificate).encrypt(*how)
        )
    else:
        signer = pkcs7.PKCS7SignatureBuilder().add_signer(certificate, key, hashes.SHA256())
        data = signer.set_data(entity).sign(*how)
    return part("application/pkcs7-mime; name=smime.p7m", data)


def nested(depth):
    return mail(forwarded(nested(depth - 1))) if depth else mail(INVOICE)


def found(project, data):
    return [each.name for each in documents.open_message(project, data).documents]


WITH_A_PDF = {
    "Outlook, with a logo": lambda: mail(showing("image001.png", LOGO), INVOICE),
    "a logo, shown small": lambda: mail(showing("a.png", picture(999, 999), "width=90"), INVOICE),
    "a logo, attached": lambda: mail(attached("Logo.png", picture(800, 800)), INVOICE),
    "Apple Mail, inline": lambda: mail(multipart("alternative", text(), multipart(
        "mixed", html("Total 9.00"),
        part("application/pdf", pdf(), "Content-Disposition: inline; filename=bill.pdf"),
        html("Bye"),
    ))),
    "Apple Mail, through Exchange": lambda: mail(text(), INVOICE, attached("ATT00001.htm", "<p>")),
    "a name with a path": lambda: mail(text(), attached("../../bill.pdf", pdf())),
    "a name with no ending": lambda: mail(text(), attached("bill", pdf())),
    "a card and a date": lambda: mail(INVOICE, attached("a.vcf", "x"), part("text/calendar", "x")),
    "signed": lambda: mail(multipart("signed", multipart("mixed", text(), INVOICE), SIGNATURE)),
    "signed opaquely": lambda: mail(smime(multipart("mixed", showing("a.png", LOGO), INVOICE))),
    "winmail.dat": lambda: mail(attached("winmail.dat", samples.winmail("bill.pdf", pdf()))),
    "forwarded twice": lambda: nested(2),
    "forwarded in base64": lambda: mail(text(), part("message/rfc822", mail(INVOICE))),
    "a .msg, attached": lambda: mail(text(), attached("a.msg", msg(("bill.pdf", pdf())))),
    "in a message in a ZIP": lambda: mail(attached("a.zip", zipped({"x/a.eml": mail(INVOICE)}))),
    "saved with a byte order mark": lambda: b"\xef\xbb\xbf" + mail(text(), INVOICE),
    ".msg, with a logo": lambda: msg(
        ("bill.pdf", pdf()), ("a.png", picture(900, 900), "image/png", "a"),
        html_body='<img src="cid:a" style="width:80px">',
    ),
    ".msg, signed": lambda: msg(("smime.p7m", multipart("signed", INVOICE, SIGNATURE))),
    ".msg, forwarded": lambda: samples.msg_with_a_message_attached("bill.pdf", pdf()),
}  # fmt: skip


@pytest.mark.parametrize("case", WITH_A_PDF)
def test_only_the_document_is_found(bills, case):
    data = WITH_A_PDF[case]()
    contents = documents.open_message(bills, data)
    assert documents.is_message("upload", data)
    assert [(each.name, each.data) for each in contents.documents] == [("bill.pdf", pdf())]
    assert contents.documents[0].headings[0].sender == samples.SENDER
    assert contents.problems == []


@pytest.mark.parametrize(
    "header",
    [
        "Content-Disposition: attachment; filename*=UTF-8''M%C3%A4rz.pdf",
        "Content-Disposition: attachment;\r\n filename*0*=iso-8859-1''M%E4;\r\n filename*1=rz.pdf",
        'Content-Disposition: attachment; filename="=?latin1?Q?M=E4r?=\r\n =?utf-8?B?ei5wZGY=?="',
        'Content-Disposition: attachment; filename="März.pdf"',
        "Content-Disposition: inline; filename*=utf-8''Ma%CC%88rz.pdf",
    ],
)
def test_names_are_decoded(bills, header):
    assert found(bills, mail(text(), part("application/pdf", pdf(), header))) == ["März.pdf"]


@pytest.mark.parametrize(
    ("written", "sender"),
    [
        ("=?utf-8?Q?M=C3=BCller=2C_AP?= <AP@Tea.test>", "Müller, AP <ap@tea.test>"),
        ("Müller, AP <ap@tea.test>", "Müller, AP <ap@tea.test>"),
        ('"<boss@firm.test>" <ap@tea.test>', "boss@firm.test <ap@tea.test>"),
        ("ap@tea.test (AP)", "AP <ap@tea.test>"),
        ("ap@tea.test", "ap@tea.test"),
    ],
)
def test_the_sender_has_one_form(written, sender):
    heading = eml.heading_of(mail(text(), sender=written, date="soon"))
    assert (heading.sender, heading.date) == (sender, None)


def test_a_msg_gives_its_sender_subject_and_date(bills):
    [document] = documents.open_message(bills, msg(text_body="Total 9.00")).documents
    [heading] = document.headings
    assert (heading.sender, heading.date) == (samples.SENDER, samples.SENT)
    assert document.name == "Rechnung für März.html"


def test_a_photographed_receipt_is_a_document_wherever_it_is_put(bills):
    sideways = picture(800, 600, "JPEG", camera=True)
    photos = {"image002.jpg": PHOTO, "IMG_1.jpg": sideways, "a.jpg": picture(640, 480, "JPEG")}
    for name, content in photos.items():
        inline = showing(name, content, 'width="420"', words="Lunch, 12.50")
        assert found(bills, mail(inline, embedded("image001.png", LOGO))) == [name]
        assert found(bills, mail(inline, INVOICE)) == [name, "bill.pdf"]
    assert found(bills, mail(text(), attached("scan.png", picture(400, 300)))) == ["scan.png"]
    assert found(bills, mail(showing("screen.png", picture(900, 500)))) == ["screen.png"]


def test_a_picture_that_may_be_a_logo_is_named_when_it_is_left_out(bills):
    contents = documents.open_message(bills, mail(showing("shot.png", picture(600, 300)), INVOICE))
    assert [each.name for each in contents.documents] == ["bill.pdf"]
    assert contents.problems == [f"shot.png: {documents.MAY_BE_A_LOGO}"]


def test_a_receipt_in_the_body_becomes_a_page_with_its_pictures(bills):
    body = showing("hero.png", picture(600, 300), words="Total ¥1200")
    [page] = documents.open_message(bills, mail(body, subject="Ride: 5/3")).documents
    assert page.name == "Ride_ 5_3.html"
    assert "¥1200" in page.data.decode() and b'src="data:image/png' in page.data
    next_month = mail(body, date="Fri, 5 Apr 2024 10:30:00 +0100")
    assert documents.open_message(bills, next_month).documents[0].data != page.data

    latin = part("text/plain; charset=iso-8859-1", "<b> Büro 9,00 €".encode("cp1252"))
    [page] = documents.open_message(bills, mail(latin)).documents
    assert "&lt;b&gt; Büro 9,00 €" in page.data.decode()


def test_an_e_invoice_comes_before_its_printed_copy_and_other_kinds_are_named(bills):
    others = attached("hours.xlsx", zipped({"xl/a": b"1"})), attached("x.xml", "<Invoice/>")
    contents = documents.open_message(bills, mail(INVOICE, *others))
    assert [each.name for each in contents.documents] == ["x.xml", "bill.pdf"]
    assert [each.split(":")[0] for each in contents.problems] == ["hours.xlsx"]


def test_an_image_project_takes_pasted_plots_and_no_body(elog):
    assert found(elog, mail(showing("image.png", picture(640, 480), words="1.25 GeV"))) == [
        "image.png"
    ]
    assert found(elog, mail(text(), attached("trace.png", picture(600, 90)))) == ["trace.png"]
    with pytest.raises(Refused, match="no picture"):
        found(elog, mail(showing("image.png", LOGO, words="1.25 GeV")))


def bomb():
    inner = mail(attached("a.zip", zipped({f"{n}.pdf": b"" for n in range(600)})))
    return mail(attached("b.zip", zipped({"1.eml": inner, "2.eml": inner})))


UNUSABLE = {
    "no attached document": lambda: mail(showing("a.png", LOGO, words="12.03.2024, 9.30 Uhr")),
    "bill.docx: .* not read": lambda: mail(text("For 9.00"), attached("bill.docx", b"PK")),
    "a.zip: .* cut off": lambda: mail(attached("a.zip", b"PK")),
    "encrypted": lambda: mail(smime(INVOICE, encrypted=True)),
    "report on the delivery": lambda: mail(multipart("report", text(), forwarded(mail(INVOICE)))),
    "levels of forwarding": lambda: nested(12),
    "1,000 parts": bomb,
    "lines": lambda: mail(text()) + b"\n" * 2_000_000,
    "damaged": lambda: msg(("bill.pdf", pdf() * 900))[:3000],
    "no headers": lambda: b"just words",
}  # fmt: skip


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_message_names_its_cause(bills, cause):
    with pytest.raises(Refused, match=cause):
        found(bills, UNUSABLE[cause]())


def test_other_files_are_not_taken_for_messages():
    assert not documents.is_message("a.pdf", b"From: gateway@firm.test\n\n" + pdf())
    assert not any(documents.is_message("a", data) for data in (pdf(), PHOTO, b"Total: 9\n", b""))


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_message_opens_or_is_refused_plainly(bills):
    chance, opened = random.Random(0), 0
    for whole in [make() for make in WITH_A_PDF.values()]:
        for _ in range(25):
            data = bytearray(whole[: chance.choice([len(whole), chance.randrange(9, len(whole))])])
            for _ in range(3):
                data[chance.randrange(len(data))] = chance.randrange(256)
            with contextlib.suppress(Refused):
                opened += bool(documents.open_message(bills, bytes(data)).documents)
    assert opened > 50
