"""Projects and items that have tables."""

from reviewapp.models import Field
from reviewapp.schema.fields import Kind
from reviewapp.schema.tables import LINES
from reviewapp.services.projects import definitions
from tests.factories import accept_by_hand, make_document

TEA, CAKE = ("Tea", "2", "4.50", "9.00"), ("Lemon cake", "1", "3.00", "3.00")


def rows(*cells, table=LINES):
    names = [column.name for column in table.columns]
    return [dict(zip(names, row, strict=True)) for row in cells]


def project_with(*specs):
    project = definitions.create("tables", Kind.DOCUMENTS, specs)
    project.fields.update(need=Field.Need.REQUIRED)
    accept_by_hand(project)
    project.refresh_from_db()
    return project


def bill(project, *lines, total="12.00", vendor="Cafe", **more):
    sure = more.pop("sure", {"lines": 0.5})
    return make_document(project, vendor=vendor, total=total, lines=rows(*lines), sure=sure, **more)
