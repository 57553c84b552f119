"""One form for each card of the settings page. Each `save` says in a sentence what it did."""

from decimal import Decimal
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize
from django.utils.timezone import localtime

from reviewapp.models import Field, Project, User, WatchedFolder
from reviewapp.schema.errors import InvalidValue
from reviewapp.schema.values.currencies import parse_currency
from reviewapp.services import deletion
from reviewapp.services.accounts import people
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting.webhooks import deliveries
from reviewapp.services.intake import folders
from reviewapp.services.projects import definitions
from reviewapp.services.reporting import costs
from reviewapp.services.scoring import image_text
from reviewapp.web.common.edits import SavesOnlyEdits


class Card(SavesOnlyEdits, forms.Form):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.project = project
        self.prepare()

    def prepare(self) -> None:
        """Fill in the project's choices and present values."""

    def save(self, user: User) -> str:
        raise NotImplementedError


class ProjectCard(Card):
    name = forms.CharField(max_length=100)
    place = forms.IntegerField(label="Place in the list of projects", min_value=1, max_value=9999)
    is_active = forms.BooleanField(
        required=False,
        label="Takes new files",
        help_text="When this is off, its items can still be reviewed and exported.",
    )
    reads_image_text = forms.BooleanField(
        required=False,
        label="Read the text in images",
        help_text="Browse then finds a screenshot by a device's name. It is slow, and is done "
        "only when workers have nothing else to do.",
    )

    def prepare(self) -> None:
        self.initial = {name: getattr(self.project, name) for name in ("name", "is_active")}
        self.initial["place"] = definitions.place_of(self.project)
        if self.project.has_documents:
            del self.fields["reads_image_text"]
        elif self.project.reads_image_text:
            self.initial["reads_image_text"] = True
            done, total = image_text.progress(self.project)
            self.fields["reads_image_text"].help_text += f" So far {done:,} of {total:,} are read."

    def save(self, user: User) -> str:
        image_text.switch(self.project, self.cleaned_data.pop("reads_image_text", False))
        definitions.change_project(self.project, **self.cleaned_data)
        return "Saved the project."


class FieldChoices(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return str(obj.title)


def money(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(min_value=0, max_value=Decimal(10**9), decimal_places=2, **options)


class CostsCard(Card):
    currency = forms.CharField(max_length=3, help_text="A code, such as EUR or USD.")
    hourly_rate = money(help_text="What an hour of a person's work costs.")
    error_cost = money(
        label="Cost of an error", help_text="For each wrong value that gets through unseen."
    )
    seconds_per_item = forms.FloatField(
        label="Seconds to key one item by hand",
        required=False,
        min_value=0.1,
        max_value=36_000,
        help_text=f"Used until blind audits have measured it. If empty, {costs.SECONDS_PER_VALUE} "
        "seconds are assumed for each value of a document, or for each image.",
    )
    keyed = FieldChoices(
        Field.objects.none(),
        label="Fields that people keyed before",
        widget=forms.CheckboxSelectMultiple,
        help_text="Only these count as work saved.",
    )
    corrects = forms.TypedChoiceField(
        coerce=int,
        empty_value=None,
        required=False,
        label="These figures apply",
        help_text="Correcting a period reprices the work that was done in it.",
    )

    def prepare(self) -> None:
        self.fields["keyed"].queryset = self.project.fields.all()  # type: ignore[attr-defined]
        held = costs.current(self.project)
        names = ["seconds_per_item", "keyed"]
        if held.pk:
            names += ["currency", "hourly_rate", "error_cost"]
            self.fields["corrects"].choices = self._periods()  # type: ignore[attr-defined]
        else:
            del self.fields["corrects"]
        self.initial = {name: getattr(held, name) for name in names}
        if held.seconds_per_item:
            self.initial["seconds_per_item"] = f"{held.seconds_per_item:.10g}"

    def _periods(self) -> list[tuple[object, str]]:
        choices: list[tuple[object, str]] = [("", "From now on")]
        openings = costs.openings(self.project.pk)
        for period, held in sorted(costs.by_period(self.project).items(), reverse=True):
            since = f"{localtime(openings[period]):%-d %b %Y, %H:%M}" if period else "the start"
            price = f"{held.currency} {held.hourly_rate:,} an hour"
            choices.append((period, f"To correct period {period + 1}: {price}, from {since}"))
        return choices

    def clean_currency(self) -> str:
        try:
            return parse_currency(self.cleaned_data["currency"])
        except InvalidValue as problem:
            raise forms.ValidationError(str(problem)) from problem

    def save(self, user: User) -> str:
        costs.change(self.project, user, **self.cleaned_data)
        return "Saved the costs."


class MembersCard(Card):
    members = forms.ModelMultipleChoiceField(
        people.possible_members(), required=False, widget=forms.CheckboxSelectMultiple
    )

    def prepare(self) -> None:
        self.initial = {"members": self.project.members.all()}
        members: Any = self.fields["members"]
        members.label_from_instance = lambda user: f"{user} ({user.role})"

    def save(self, user: User) -> str:
        people.set_members(self.project, self.cleaned_data["members"])
        return "Saved the members."


class WebhookCard(Card):
    url = forms.CharField(
        label="New address",
        max_length=2000,
        widget=forms.URLInput({"placeholder": "https://"}),
    )

    def save(self, user: User) -> str:
        deliveries.add(self.project, self.cleaned_data["url"])
        return "Added the webhook. Its page has the secret that signs its messages."


class FolderCard(Card):
    path = forms.CharField(label="Folder on the server", max_length=1000, required=False)

    def prepare(self) -> None:
        self.watched = WatchedFolder.objects.filter(project=self.project).first()
        self.initial = {
            "path": self.watched.path if self.watched else folders.suggested_path(self.project)
        }

    def save(self, user: User) -> str:
        path = "" if "stop" in self.data else self.cleaned_data["path"]
        folders.watch(self.project, path)
        return "Watching the folder." if path else "No folder is watched."


class RetentionCard(Card):
    days = forms.IntegerField(
        label="Days to keep a finished item",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="Leave empty to keep items for ever.",
    )
    to_confirm: tuple[str, int] | None = None  # the value of the button that confirms, and a count

    def prepare(self) -> None:
        self.initial = {"days": self.project.retention_days}
        self.overdue = deletion.count_overdue(self.project)

    def save(self, user: User) -> str:
        days = self.cleaned_data["days"]
        due = deletion.expired(self.project, days).count() if days else 0
        # A confirmation holds only for the period and the count that were shown with it.
        if due and self.data.get("confirmed") != (shown := f"{days}:{due}"):
            self.to_confirm = (shown, due)
            raise Refused(
                f"Keeping items for {days:,} day{pluralize(days)} would delete {due:,} of them, "
                "for good. Nothing has been saved yet."
            )
        deletion.set_retention(self.project, days)
        return f"Items are deleted {days:,} days after they finish." if days else "Items are kept."


CARDS: dict[str, type[Card]] = {
    "project": ProjectCard,
    "costs": CostsCard,
    "members": MembersCard,
    "webhook": WebhookCard,
    "folder": FolderCard,
    "retention": RetentionCard,
}
