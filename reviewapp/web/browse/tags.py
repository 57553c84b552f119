"""Template filters for Browse."""

from collections.abc import Mapping

from django import template

from reviewapp.models import Field
from reviewapp.services.browsing.counting import Count
from reviewapp.services.browsing.tag_errors import TagError

register = template.Library()


@register.filter
def counted(count: Count, about: str = "~") -> str:
    return f"{'' if count.is_exact else about}{count.number:,}"


@register.filter
def error_of(errors: Mapping[int, TagError], label: Field) -> str:
    error = errors.get(label.pk)
    if not error:
        return "No audit has measured this tag yet."
    share = "" if error.share is None else f" ({error.share:.0%})"
    return f"In audits, this tag was wrong {error.wrong:,} of {error.audited:,} times{share}."
