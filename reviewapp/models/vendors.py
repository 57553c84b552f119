from django.db import models
from django.db.models import Q

from reviewapp.models.accounts import User
from reviewapp.models.items import Item
from reviewapp.models.projects import Project


class Vendor(models.Model):
    """It lasts as long as an answered item or an admin's entry gives it a detail."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vendors")
    name = models.CharField(max_length=500)  # one of its spellings: the one that results give
    search_text = models.TextField(blank=True)  # begins with the name
    code = models.CharField("vendor ID", max_length=60, blank=True)  # in the accounting system

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project", "code", condition=Q(code__gt=""), name="one_vendor_per_code"
            )
        ]

    def __str__(self) -> str:
        return self.name


class VendorDetail(models.Model):
    """One thing known of a vendor, from answers (its `sources`) or from an admin."""

    class Kind(models.TextChoices):
        SPELLING = "spelling"  # as a person wrote it; it belongs to one vendor of the project
        PRINTED = "printed", "Printed name"  # a longer or shorter form on the vendor's documents
        ADDRESS = "address"
        TAX_ID = "tax_id", "Tax ID"
        IBAN = "iban", "IBAN"
        CURRENCY = "currency"
        DATE_ORDER = "date_order", "Date order"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    vendor = models.ForeignKey(Vendor, models.CASCADE, related_name="details", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=200)  # the form in which it is compared
    text = models.CharField(max_length=500)
    entered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # An admin took it off. The row stays, or the answers that gave it would bring it back.
    is_removed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("vendor", "kind", "key", name="one_detail_per_key")]
        indexes = [models.Index("project", "key", "kind", name="details_by_key")]

    def __str__(self) -> str:
        return self.text


class ConfirmedDocument(models.Model):
    """An answered document, in the form in which new ones are compared with it."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="confirmed")
    vendor = models.ForeignKey(
        Vendor, models.SET_NULL, null=True, related_name="documents", db_index=False
    )
    fingerprint = models.JSONField(default=dict)  # a likeness.Fingerprint
    answers = models.JSONField(default=dict)  # a matching.Answer for each answered field, by name
    terms = models.JSONField(default=list)  # the hashes under which DocumentTerm lists it
    is_outdated = models.BooleanField(default=False)  # a migration asks for it to be rebuilt

    class Meta:
        indexes = [
            models.Index("vendor", "item", name="documents_by_vendor"),
            models.Index("item", condition=Q(is_outdated=True), name="outdated_documents"),
        ]


class DetailSource(models.Model):
    """An answered document that shows a detail."""

    detail = models.ForeignKey(VendorDetail, models.CASCADE, related_name="sources", db_index=False)
    document = models.ForeignKey(ConfirmedDocument, models.CASCADE, related_name="sources")

    class Meta:
        constraints = [models.UniqueConstraint("detail", "document", name="one_source_each")]


class DocumentTerm(models.Model):
    """The inverted index of confirmed documents. It has no foreign key, to need only one index."""

    term = models.BigIntegerField()  # a hash of the project's id and a word or value
    item_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index("term", "item_id", name="documents_by_term")]
