from typing import Any

from django import forms

from reviewapp.models import Field, Project
from reviewapp.services.learning import hindsight, policy
from reviewapp.web.common.edits import SavesOnlyEdits


class PercentField(forms.FloatField):
    """Typed as a percentage, and kept as a share."""

    def __init__(self, *, max_value: float = 50, **options: Any) -> None:
        super().__init__(min_value=0.1, max_value=max_value, label_suffix="", **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(percent / 100, 9)


class ProjectPolicyForm(SavesOnlyEdits, forms.ModelForm):
    target_error = PercentField(
        label="Error target (%)",
        help_text="The share of finished items that may hold a wrong value which nobody checked.",
    )
    miss_target = PercentField(
        max_value=100,
        label="Miss target (%)",
        help_text="How often a value that is there may be missed, in each field.",
    )
    audit_floor = PercentField(
        max_value=100,
        label="Audit rate (%)",
        help_text="The lowest share of items that people check in full, at random.",
    )

    always_review = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Project
        fields = policy.PROJECT_SETTINGS
        labels = {"audits_per_day": "Most audits a day", "alpha": "α", "rho": "ρ", "gamma": "γ"}
        help_texts = {
            "audits_per_day": "On busy days the audit rate falls to keep near this.",
            "amount_limit": "A larger amount, in any currency, always goes to a person.",
            "date_order": "For a date that neither the document nor its vendor settles.",
            "alpha": "The weight of data confidence in a rare entity word’s WC.",
            "rho": "A word is rare when its DC is above this.",
            "gamma": "A word is common when its DC is below this.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["date_order"].choices = [  # type: ignore[attr-defined]
            ("", "Ask a person"),
            *Project._meta.get_field("date_order").choices,  # type: ignore[misc]
        ]
        own = self.instance.fields.switched_on()
        self.fields["always_review"].choices = [(each.pk, each.title) for each in own]  # type: ignore[attr-defined]
        self.initial["always_review"] = [each.pk for each in own if each.always_review]
        if not self.instance.has_documents:
            for name in ("amount_limit", "date_order", "alpha", "rho", "gamma"):
                del self.fields[name]

    def clean(self) -> None:
        if self.cleaned_data.get("gamma", 0) > self.cleaned_data.get("rho", 1):
            self.add_error("gamma", "γ cannot be above ρ.")


class FieldPolicyForm(SavesOnlyEdits, forms.ModelForm):
    target_error = PercentField(
        required=False,
        label="Own error target (%)",
        help_text="How often this field may be left wrong, as well as the project’s target.",
    )

    class Meta:
        model = Field
        fields = [name for name in policy.FIELD_SETTINGS if name != "need"]
        labels = {
            "always_review": "Always review this field",
            "manual_threshold": "Threshold by hand",
            "manual_score": "Compared with",
            "pinned_k": "Pinned k",
        }
        help_texts = {
            "manual_threshold": "From 0 to 1, and uncertified. Leave empty to let evidence decide.",
            "pinned_k": "Leave empty to fit k from answers.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        project = self.instance.project
        scores = [(score.value, score.label) for score in hindsight.score_names(project)]
        self.fields["manual_score"].choices = scores  # type: ignore[attr-defined]
        if project.has_documents:
            del self.fields["pinned_k"]
