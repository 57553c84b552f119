import random

import pytest

from reviewapp.schema.builtin import BUILTIN_PROJECTS, ELOG_LABELS
from reviewapp.schema.values import same_value
from worker.documents.fields.extract import extract
from worker.synthetic.countries import COUNTRIES
from worker.synthetic.files import SAMPLE_SEEDS, sample_file
from worker.synthetic.layouts.hotels import hotel_bill
from worker.synthetic.layouts.invoices import invoice
from worker.synthetic.layouts.receipts import receipt
from worker.synthetic.layouts.slips import card_slip, short_invoice, ticket
from worker.synthetic.voice import Voice
from worker.text.read import read_text
from worker.training.encoding import encode_generated


@pytest.mark.parametrize("project", BUILTIN_PROJECTS)
def test_a_seed_always_gives_the_same_file(project):
    first, other, again = (sample_file(project, seed) for seed in (5, 6, 5))
    assert first == again != other


def test_an_image_has_all_eight_labels():
    _, _, values = sample_file("elog", 1)
    assert list(values) == [label.name for label in ELOG_LABELS]
    assert [name for name in values if values[name]] == ["Application", "Parameter Page"]


def test_every_language_has_the_phrases_that_its_layouts_ask_for():
    for country in COUNTRIES:
        for layout in (receipt, card_slip, ticket, hotel_bill, invoice, short_invoice):
            assert layout(Voice(random.Random(0), country, True, 0)).runs


def test_nearly_every_generated_value_is_found_on_its_page():
    encoded = [encode_generated(seed) for seed in range(60)]
    for name in ("vendor", "address", "date", "subtotal", "tax", "total"):
        assert sum(any(f.name == name for f in document.targets) for document in encoded) >= 57


@pytest.mark.parametrize("project", ["receipts", "invoices"])
def test_a_sample_is_read_from_its_file(project):
    _, data, values = sample_file(project, SAMPLE_SEEDS[project][0])
    fields = [field for field in BUILTIN_PROJECTS[project][2] if field.name in values]
    readings = extract(read_text(data, previews=False)[0], fields)
    assert [
        f.name for f in fields if not same_value(f.type, readings[f.name].predicted, values[f.name])
    ] == []
