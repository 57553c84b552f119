from django.db import models

from reviewapp.models.projects import Field
from reviewapp.models.vendors import Vendor


class ListedChoice(models.Model):
    """One line of a choice field's list."""

    field = models.ForeignKey(Field, models.CASCADE, related_name="choices", db_index=False)
    code = models.CharField(max_length=200)  # the field's value
    name = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("field", "code", name="one_choice_per_code")]

    def __str__(self) -> str:
        return f"{self.code} {self.name}".strip()


class VendorDefault(models.Model):
    """An admin's value of a choice field for one vendor."""

    vendor = models.ForeignKey(Vendor, models.CASCADE, related_name="defaults", db_index=False)
    field = models.ForeignKey(Field, models.CASCADE, related_name="vendor_defaults")
    value = models.CharField(max_length=200)
    set_at = models.DateTimeField()  # only later answers can dispute it

    class Meta:
        constraints = [models.UniqueConstraint("vendor", "field", name="one_default_per_field")]

    def __str__(self) -> str:
        return self.value
