from dataclasses import replace

import numpy as np

from reviewapp.schema.builtin import INVOICE_FIELDS
from tests.worker.documents.typed import USUAL_TOTALS, invoice_page, typed
from tests.worker.files.samples import picture, saved
from worker.documents.fields.extract import extract
from worker.text.ocr import networks
from worker.text.ocr.detect import find_lines
from worker.text.ocr.second_look import look_again
from worker.text.read import read_text


def test_only_doubtful_words_are_read_again():
    text, _ = read_text(saved(picture()), previews=False)
    sure = [replace(word, score=1, second_look=None) for word in text.words]
    misread = [replace(w, text="Bakory", score=0.9) if w.text == "Bakery" else w for w in sure]
    looks = {w.text: w.second_look for w in look_again(np.asarray(picture()), misread)}
    assert (looks["Bakory"], looks["Harbour"]) == ("Bakery", None)


def test_two_readings_that_differ_lower_the_confidence():
    def number(second_look):
        text = typed(invoice_page(USUAL_TOTALS))
        words = [replace(w, second_look=second_look) if "2041" in w.text else w for w in text.words]
        return extract(replace(text, words=words), INVOICE_FIELDS)["invoice_number"]

    same, other = number("INV-2041"), number("INV-2O47")
    assert (same.signals["second_look_agrees"], other.signals["second_look_agrees"]) == (1, 0)
    assert same.value == other.value
    assert other.model_confidence < same.model_confidence


def test_the_blank_back_of_a_scan_is_searched_at_most_once(monkeypatch):
    runs, run = [], networks.run
    monkeypatch.setattr(networks, "run", lambda *given: runs.append(given[0]) or run(*given))
    page = np.full((2300, 1650, 3), 250, np.uint8)
    assert len(find_lines(page)) == len(runs) == 0
    page[:, :30] = page[-20:] = 215  # shadows
    find_lines(page)
    assert len(runs) == 1
