"""A project of coded invoices, and the steps from an invoice to an import file."""

import io
import itertools
from zipfile import ZipFile

from reviewapp.services.vendors import records
from tests.factories import answer, make_document
from tests.steps import body_of

ROOT = "/api/projects/invoices"
DATEV = {"consultant": 1001, "client": 7}
TWO_RATES = {
    "total": "172.50",
    "tax": "22.50",
    "tax_lines": [
        {"rate": "19", "net": "100.00", "tax": "19.00"},
        {"rate": "7", "net": "50.00", "tax": "3.50"},
    ],
}
CREDIT_NOTE = {"total": "-119.00", "tax": "-19.00"}


class Books:
    def __init__(self, project, admin, api):
        self.project, self.admin, self.api = project, admin, api
        self.numbers = itertools.count(1)

    def invoice(self, vendor_id="70001", intake_options=None, **changes):
        values = {
            "vendor": "Müller GmbH",
            "invoice_number": f"RE-{next(self.numbers)}",
            "date": "2026-03-02",
            "currency": "EUR",
            "tax": "19.00",
            "total": "119.00",
            "account": "4930",
            "cost_centre": None,  # answered, or the vendor's last answer would be predicted
            "tax_code": None,
        } | changes
        item = make_document(self.project, intake_options=intake_options, **values)
        item = answer(item, self.admin, **values)
        if vendor_id and item.vendor:
            self.set_vendor_id(item.vendor, vendor_id)
        return item

    def set_vendor_id(self, name, code):
        self.project.vendors.filter(pk=records.find(self.project, name).pk).update(code=code)

    def add_layout(self, kind, **options):
        body = {"name": kind, "kind": kind, "options": options}
        return self.api.post(f"{ROOT}/layouts", body, "application/json")

    def layout(self, kind, **options):
        response = self.add_layout(kind, **options)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def gaps(self, layout):
        found = self.api.get(f"{ROOT}/layouts/{layout}/next-batch").json()
        return {
            each["id"]: " ".join(gap["sentence"] for gap in each["gaps"])
            for each in found["lacking"]
        }

    def close(self, layout, query=""):
        """The address of the new batch."""
        response = self.api.post(f"{ROOT}/batches?layout={layout}&{query}")
        assert response.status_code == 201, response.text
        return f"{ROOT}/batches/{response.json()['number']}"

    def file(self, kind, **options):
        return self.api.get(f"{self.close(self.layout(kind, **options))}?format=layout")

    def unzipped(self, batch, query=""):
        archive = ZipFile(io.BytesIO(body_of(self.api.get(f"{batch}?format=zip&{query}"))))
        return {name: archive.read(name) for name in archive.namelist()}


def import_files(unzipped):
    return [data for name, data in unzipped.items() if name.startswith("import/")]


def cells(rows, *headings):
    return [tuple(row[heading] for heading in headings) for row in rows]
