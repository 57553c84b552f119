"""One form for each kind of logbook."""

from datetime import date
from typing import Any

from django import forms
from django.conf import settings

from reviewapp.models import Logbook
from reviewapp.schema.labels import ENTRIES
from reviewapp.web.common.edits import SavesOnlyEdits
from reviewapp.web.common.secret_field import SecretField

WITH_ID = "Open an entry in your browser, copy its address, and put {id} in place of its number."


def _link(example: str, help_text: str, *, required: bool = False) -> forms.CharField:
    widget = forms.TextInput({"placeholder": example})
    return forms.CharField(
        label="Link to an entry",
        max_length=300,
        required=required,
        widget=widget,
        help_text=help_text,
    )


class LogbookForm(SavesOnlyEdits, forms.ModelForm):
    since = forms.DateField(
        label="Entries from",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="Leave empty for all of them.",
    )

    def clean_since(self) -> date | None:
        if (since := self.cleaned_data["since"]) and not 1970 <= since.year <= date.today().year:
            raise forms.ValidationError("Give a date from 1970 to this year.")
        return since


class OlogForm(LogbookForm):
    location = forms.CharField(
        label="Address of the service",
        max_length=900,
        widget=forms.TextInput({"placeholder": "https://olog.example.org:8181/Olog"}),
        help_text="For a server on a private network, the operator must first list its address "
        "or network in REVIEWAPP_WEBHOOK_NETWORKS, such as 10.0.0.0/8.",
    )
    link = _link("https://olog.example.org/logs/{id}", WITH_ID, required=True)
    names = forms.CharField(
        label="Only these logbooks",
        max_length=1000,
        required=False,
        help_text="With commas between. Leave empty for all.",
    )
    username = forms.CharField(
        label="User name",
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="Only if reading needs a sign-in.",
    )
    new_password = SecretField("Password")

    class Meta:
        model = Logbook
        fields = ["location", "link", "names", "since", "username"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.password and isinstance(box := self.fields["new_password"], SecretField):
            box.show_as_saved()


class FolderForm(LogbookForm):
    location = forms.CharField(label="Folder on the server", max_length=900)
    holds = ""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["location"].help_text = (
            f"It holds {self.holds}, and must be inside "
            f"{' or '.join(map(str, settings.WATCH_ROOTS))}. "
            "The operator can allow others in REVIEWAPP_WATCH_ROOTS."
        )


class ElogForm(FolderForm):
    holds = "one logbook's day files or year folders"
    link = _link("https://elog.example.org/demo/{id}", WITH_ID)

    class Meta:
        model = Logbook
        fields = ["location", "link", "author_attribute", "title_attribute", "encoding", "since"]
        labels = {
            "author_attribute": "Attribute for the author",
            "title_attribute": "Attribute for the title",
            "encoding": "Character set",
        }
        help_texts = {"encoding": "As “Charset” in elogd.cfg."}


class TableForm(FolderForm):
    holds = f"the files and {ENTRIES}, with the columns file, id, link, date, author and title"
    link = _link("https://log.example.org/entry/{id}", "Only for rows that have no link.")

    class Meta:
        model = Logbook
        fields = ["location", "link", "since"]


FORMS: dict[str, type[LogbookForm]] = {
    Logbook.Kind.OLOG: OlogForm,
    Logbook.Kind.ELOG: ElogForm,
    Logbook.Kind.TABLE: TableForm,
}
