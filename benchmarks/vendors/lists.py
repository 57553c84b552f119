"""Times importing and exporting a long, made-up vendor list."""

import time
from collections.abc import Callable

from stdnum import iban

from reviewapp.models import User
from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.fields import Choice, FieldSpec, FieldType, Kind
from reviewapp.services.coding import vendor_export, vendor_import
from reviewapp.services.projects import definitions

ACCOUNTS = tuple(Choice(str(code), f"Account {code}") for code in range(4000, 5000))


def run(vendors: int) -> None:
    account = FieldSpec("account", FieldType.CHOICE, choices=ACCOUNTS)
    project = definitions.create("listed", Kind.DOCUMENTS, [*INVOICE_FIELDS, account])
    admin = User.objects.create(username="importer", role="admin")

    def timed(title: str, action: Callable[[], object]) -> None:
        began = time.process_time()
        result = action()
        print(f"{title}: {time.process_time() - began:.1f} s of CPU; {result}")

    def imported(data: bytes) -> str:
        result = vendor_import.import_list(project, admin, data)
        return f"{result.added} added, {result.updated} updated, {result.left_out} left out"

    first, changed = _as_csv(vendors, changed=0), _as_csv(vendors, changed=vendors // 10)
    workbook = bytearray()
    timed("First import", lambda: imported(first))
    timed("A tenth of the IBANs changed", lambda: imported(changed))
    chunks = vendor_export.download(project, "xlsx").chunks
    timed("Export as XLSX", lambda: workbook.extend(b"".join(chunks)))
    timed("That workbook imported again", lambda: imported(bytes(workbook)))


def _as_csv(vendors: int, changed: int) -> bytes:
    rows = ["id,name,tax_id,iban,account"]
    for n in range(vendors):
        bank_account = f"37040044{n + vendors * (n < changed):010}"
        number = f"DE{iban.calc_check_digits(f'DE00{bank_account}')}{bank_account}"
        rows.append(f"{70000 + n},Vendor {n} GmbH,DE{10**8 + n},{number},{4000 + n % 1000}")
    return "\n".join(rows).encode()
