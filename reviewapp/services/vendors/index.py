"""Finding the confirmed documents that resemble a new one, however many there are."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db import connection

from reviewapp.confidence.likeness import Fingerprint, plain
from reviewapp.models import DocumentTerm
from reviewapp.schema.values import fold
from reviewapp.services.common import bulk
from reviewapp.services.vendors.records import Scope

# A document is listed under its first and last words and its long numbers.
FIRST_TERMS, LAST_TERMS, NUMBERS = 28, 8, 6
MOST_ASKED = 80
PER_TERM = 8  # the latest documents; a word that is in many more says little
BY_WORDS, PER_VALUE = 14, 3

TABLE = DocumentTerm._meta.db_table
LATEST_BY_TERM = f"""
    WITH wanted (term) AS (VALUES {{terms}})
    SELECT term, (
        SELECT {{join}}(CAST(item_id AS text), ',') FROM (
            SELECT item_id FROM {TABLE} AS listed
            WHERE listed.term = wanted.term AND item_id < %s AND item_id <> %s
            ORDER BY item_id DESC LIMIT {PER_TERM}
        ) AS latest
    ) FROM wanted
"""


def value_term(field_name: str, value: str) -> str:
    return f"{field_name}={plain(value)}"


def terms_of(
    project_id: int, fingerprint: Fingerprint, values: Iterable[tuple[str, str]]
) -> list[int]:
    """The hashes to list a document under. `values` are pairs of a field's name and a text."""
    terms = _usual_terms(fingerprint)
    for name, value in values:
        terms += [value_term(name, value), *map(fold, value.split()[:4])]
    return sorted({_hash(project_id, term) for term in terms if term})


def replace_terms(item_id: int, old: Collection[int], new: Collection[int]) -> None:
    if gone := set(old) - set(new):
        DocumentTerm.objects.filter(term__in=gone, item_id=item_id).delete()
    bulk.insert([DocumentTerm(term=term, item_id=item_id) for term in set(new) - set(old)])


def similar_items(
    scope: Scope, fingerprint: Fingerprint, counts: Mapping[str, int], value_terms: list[str]
) -> set[int]:
    """Those that share the most rare words with this document, and some for each value term.

    `counts` says in how many confirmed documents each word is.
    """
    rarest = sorted(filter(counts.get, fingerprint.terms), key=counts.__getitem__)
    words = list(dict.fromkeys(_usual_terms(fingerprint) + rarest))[:MOST_ASKED]
    listed = _latest(scope, words + value_terms)
    scores: dict[int, float] = defaultdict(float)
    for word in words:
        for item_id in listed[word]:
            scores[item_id] += len(listed[word]) ** -0.5
    best = sorted(scores, key=lambda item_id: (scores[item_id], item_id), reverse=True)[:BY_WORDS]
    return {*best, *(item_id for term in value_terms for item_id in listed[term][:PER_VALUE])}


def _usual_terms(fingerprint: Fingerprint) -> list[str]:
    terms = fingerprint.terms
    return terms[:FIRST_TERMS] + terms[-LAST_TERMS:] + fingerprint.numbers[:NUMBERS]


def _latest(scope: Scope, terms: list[str]) -> dict[str, list[int]]:
    if not terms:
        return {}
    by_hash = {_hash(scope.project.pk, term): term for term in terms}
    query = LATEST_BY_TERM.format(
        terms=", ".join(["(CAST(%s AS bigint))"] * len(by_hash)),
        join="group_concat" if connection.vendor == "sqlite" else "string_agg",
    )
    with connection.cursor() as cursor:
        cursor.execute(query, [*by_hash, scope.before, scope.own_item])
        return {
            by_hash[term]: sorted(map(int, ids.split(",")), reverse=True) if ids else []
            for term, ids in cursor.fetchall()
        }


def _hash(project_id: int, term: str) -> int:
    digest = hashlib.blake2b(f"{project_id} {term}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
