from django.db import migrations


def mark(apps, editor):
    """Saving beside a twin said "a different document". Only the screen's answers have a key."""
    Item, Review = (apps.get_model("reviewapp", name) for name in ("Item", "Review"))
    on_screen = Review.objects.filter(item__twin__isnull=False, key__isnull=False, undone_by=None)
    items = on_screen.values("item")
    Item.objects.filter(pk__in=items, closure="").update(twin_dismissed=True)
    answers = Review.objects.filter(item__twin_dismissed=True, undone_by=None)
    answers.filter(decisions__isnull=False).update(dismisses_twin=True)


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0014_dismissed_duplicates")]

    operations = [migrations.RunPython(mark, migrations.RunPython.noop)]
