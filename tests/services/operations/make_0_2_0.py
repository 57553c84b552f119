"""Makes 0.2.0.tar.xz: a data folder, a backup of it, and what version 0.2.0 said was in it.

Only that version (commit c805c7b) can run this. From a clone of it:

    PYTHONPATH=. python PATH/TO/make_0_2_0.py OUT
    XZ_OPT=-9e tar -C OUT --owner=0 --group=0 -cJf 0.2.0.tar.xz data backup expected.json

Files are generated, and go through the real models. Their known values answer them. To keep the
archive small, previews are tiny and the retrained weights are rounded.
"""

import importlib
import io
import json
import os
import random
import shutil
import sys
from decimal import Decimal
from pathlib import Path

import django
import numpy as np
import safetensors.numpy
from PIL import Image, ImageDraw
from reportlab.pdfgen.canvas import Canvas

OUT = Path(sys.argv[1])
os.environ |= {
    "DJANGO_SETTINGS_MODULE": "reviewapp.project.settings",
    "REVIEWAPP_DATA_DIR": str(OUT / "data"),
    "REVIEWAPP_ADMIN_PASSWORD": "the first admin's password",
    "REVIEWAPP_BROKER_URL": "memory://",
    "REVIEWAPP_WEBHOOK_NETWORKS": "127.0.0.0/8",
}
django.setup()

from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402

from reviewapp.models import Closure, Project, User  # noqa: E402
from reviewapp.schema.fields import FieldSpec, FieldType, Kind  # noqa: E402
from worker import engine, pictures  # noqa: E402


class Services:
    """By the names that they had then."""

    def __getattr__(self, name):
        return importlib.import_module(f"reviewapp.services.{name.replace('__', '.')}")


old = Services()
VENDORS = {
    "Café Müller GmbH": "DE89370400440532013000",
    "Northern Paper Ltd": "GB29NWBK60161331926819",
    "Van Dam Bouw BV": "NL91ABNA0417164300",
}


def invoice(number):
    vendor, iban = list(VENDORS.items())[number % 3]
    net, day = Decimal(100 + 5 * number), f"2026-03-{number % 15 + 13}"
    known = {"vendor": vendor, "invoice_number": f"00{number + 100}", "date": day, "iban": iban}
    known |= {"subtotal": f"{net:.2f}", "tax": f"{net / 5:.2f}", "total": f"{net * 6 / 5:.2f}"}
    lines = """{vendor}|Invoice|Invoice number: {invoice_number}|Invoice date: {date}
        |Subtotal {subtotal}|VAT 20% {tax}|Total EUR {total}|IBAN: {iban}""".format(**known)
    canvas = Canvas(saved := io.BytesIO(), pagesize=(200, 130), invariant=True)
    canvas.setFont("Helvetica", 8)
    for row, line in enumerate(lines.split("|")):
        canvas.drawString(10, 116 - 15 * row, line.strip())
    canvas.save()
    return f"invoice-{number}.pdf", saved.getvalue(), known | {"currency": "EUR"}


def shape(number):
    image, is_round = Image.new("RGB", (48, 48), "white"), random.random() < 0.5
    draw, box = ImageDraw.Draw(image), (2 + number % 9, 2 + number // 9, 44, 44)
    (draw.ellipse if is_round else draw.rectangle)(box, "red" if is_round else "blue")
    image.save(saved := io.BytesIO(), "PNG")
    return f"shape-{number}.png", saved.getvalue(), {"Round": is_round}


def send(project, name, data, known=None, **options):
    """Uploads and reads a file. With `known`, a reviewer answers whatever waits."""
    item, _ = old.intake.add_file(project, name, io.BytesIO(data), **options)
    old.scoring.score_waiting(engine, Kind(project.kind))
    if known and (asked := [e.field.name for e in item.entries.filter(waiting=True)]):
        old.reviews.submit(item.pk, reviewer, {name: known.get(name) for name in asked}, seconds=12)
    item.refresh_from_db()
    return item


def train_coarsely(*arguments, train=engine.train):
    tensors = safetensors.numpy.load(train(*arguments))
    for name, steps in (("texts", 64), ("weights/Round", 2)):
        tensors[name] = np.round(tensors[name] * steps) / steps + 0
    return safetensors.numpy.save(tensors)


engine.train = train_coarsely
pictures.preview = lambda page, *_, preview=pictures.preview: preview(page, 6_000)
random.seed(0)
old.setup.prepare()
admin, invoices = User.objects.get(), Project.objects.get(slug="invoices")
shapes = old.projects.create("shapes", Kind.IMAGES, [FieldSpec("Round", FieldType.LABEL)], "Shapes")
reviewer = User.objects.create_user("reviewer", password="the reviewer's password")
reviewer.projects.set([invoices, shapes])
tokens = {"live": old.tokens.create(admin, "books"), "revoked": old.tokens.create(admin, "old")}
old.tokens.revoke(admin.tokens.get(name="old"))

old.policy.change(invoices, admin, {"target_error": 0.3, "miss_target": 0.5, "audit_floor": 0.4})
old.policy.change(invoices, admin, {"amount_limit": Decimal("5000.00")})
rates = {"hourly_rate": Decimal(35), "error_cost": Decimal(2), "seconds_per_item": 90}
old.reporting__costs.change(invoices, admin, currency="EUR", keyed=invoices.fields.all(), **rates)
old.webhooks__deliveries.add(invoices, "http://127.0.0.1:9/books")
done = []
for number in range(36):
    done.append(send(invoices, *invoice(number), source=f"ledger/{number}"))
    if number % 6 == 5:
        old.learning.refit(invoices.pk)
    if number == 26:  # so that some items need nobody
        for field in invoices.fields.exclude(name__in=["vendor", "total"]):
            old.policy.change(field, admin, {"manual_threshold": 0.05})
total = old.versions.calibration_of(old.versions.live(invoices)).certificates["total"]
assert total["present"]["accepted"] > 0, total

old.exporting__batches.close(invoices, admin)
old.reviews.submit(done[0].pk, reviewer, {"tax": "19.00"})
old.exporting__batches.close(invoices, admin)
old.reviews.submit(done[1].pk, reviewer, {"total": "1.00"})  # a correction that is still owed
old.reviews.submit(done[2].pk, reviewer, {"total": "2.00"})
old.reviews.undo(done[2].reviews.last(), reviewer)
old.deletion.delete(done[3].pk)
old.reviews.close(send(invoices, *invoice(40)[:2]).pk, reviewer, Closure.WRONG_KIND)
send(invoices, *invoice(41)[:2], known_answers={"total": "366.00"})
send(invoices, "cut-off.pdf", b"%PDF-1.7\n1 0 obj")
send(invoices, "again.pdf", invoice(4)[1] + b"\n")  # a duplicate
VENDORS["Café Müller GmbH"] = "DE75512108001245126199"  # a changed IBAN
for number in range(42, 48):
    send(invoices, *invoice(number)[:2])
old.learning.refit(invoices.pk)
old.webhooks__deliveries._enqueue(invoices.webhooks.get())

for number in range(12):
    send(shapes, *shape(number))
old.retraining.retrain(engine, shapes)
if not old.versions.live(shapes).weights:
    old.policy.use_model(shapes.extractors.latest("number"), admin)
for number in range(12, 15):
    send(shapes, *shape(number))
for number in range(15, 17):
    send(shapes, *shape(number)[:2])
old.learning.refit(shapes.pk)
old.intake.add_file(invoices, "queued.pdf", io.BytesIO(invoice(50)[1]))

api = Client(headers={"Authorization": f"Bearer {tokens['live']}"}, SERVER_NAME="localhost")
paths = ["invoices/batches", "invoices/changes?limit=500"]
paths += [f"{slug}/{what}" for slug in ("invoices", "shapes") for what in ("items", "report")]
replies = {path: api.get(f"/api/projects/{path}").json() for path in paths}
paths = ["invoices/batches/1", "invoices/batches/2?corrections=true", "invoices/export"]
tables = {path: api.get(f"/api/projects/{path}").getvalue().decode() for path in paths}
expected = {"tokens": tokens, "replies": replies, "tables": tables}
(OUT / "expected.json").write_text(json.dumps(expected, indent=1))

old.backups.write(OUT / "backup")
connection.cursor().execute("VACUUM")
connection.close()
for path in [*OUT.glob("data/*.lock"), OUT / "data" / "secret-key"]:
    path.unlink()
shutil.rmtree(OUT / "data" / "inbox", ignore_errors=True)
