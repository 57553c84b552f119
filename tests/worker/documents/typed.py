"""Documents typed out as text, in which two spaces or more separate columns."""

import re
from textwrap import dedent

from reviewapp.schema.builtin import INVOICE_FIELDS
from reviewapp.schema.readings import DocumentText, Word
from worker.documents.fields.extract import extract

COLUMNS, ROWS = 100, 60


def typed(*pages):
    words, line = [], 0
    for page, content in enumerate(pages):
        for row, text in enumerate(dedent(content).splitlines()):
            for run in re.finditer(r"\S+(?: \S+)*", text):
                line += 1
                for word in re.finditer(r"\S+", run[0]):
                    left, right = (run.start() + edge for edge in word.span())
                    box = left / COLUMNS, row / ROWS, right / COLUMNS, (row + 0.75) / ROWS
                    words.append(Word(word[0], page, box, line))
    return DocumentText(words, [(600, 840)] * len(pages))


def invoice_page(totals, date="2023-04-05", town="Springfield", number="INV-2041", more=""):
    rows = "\n".join(f"{'':40}{caption:<22}{amount:>14}" for caption, amount in totals)
    return f"""
Harbour Light Supplies                                       INVOICE
18 Quay Street
{town}

Bill To:                                Invoice No:     {number}
Marlow Dental Care                      Invoice Date:   {date}
4 Elm Road

Description                             Qty                           Amount
Paper towels                              1{totals[0][1]:>33}

{rows}

{more}
"""


USUAL_TOTALS = [("Subtotal", "100.00"), ("Tax 10%", "10.00"), ("Total", "110.00")]


def read_invoice(totals=USUAL_TOTALS, **details):
    return extract(typed(invoice_page(totals, **details)), INVOICE_FIELDS)
