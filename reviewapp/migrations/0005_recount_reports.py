"""The report now counts errors by item, and untimed answers by field."""

from collections import Counter, defaultdict

from django.db import migrations

SCALE = 1_000
DEFAULT_SECONDS = 10


def recount(apps, editor):
    """The sweeper counts living items again. A deleted one has only its old facts to go by."""
    Item, ItemFacts, Tally = (
        apps.get_model("reviewapp", name) for name in ("Item", "ItemFacts", "Tally")
    )
    Item.objects.exclude(state="deleted").update(tallied_state="")
    deleted = ItemFacts.objects.filter(item__state="deleted")
    counts, totals = Counter(), Counter()
    for pk, project_id in list(deleted.values_list("pk", "item__project")):
        stored = ItemFacts.objects.get(pk=pk)
        added = [[*fact[:5], int(fact[5]), round(fact[6])] for fact in new_facts(stored.facts)]
        for day, period, _, topic, key, count, total in added:
            counts[project_id, topic, key, day, period] += count
            totals[project_id, topic, key, day, period] += total
        stored.facts += added
        stored.save()
    names = ("project_id", "topic", "key", "day", "period")
    Tally.objects.bulk_create(
        Tally(**dict(zip(names, key)), count=count, total=totals[key])
        for key, count in counts.items()
    )


def new_facts(facts):
    """Each fact is a day, a period, a timestamp, a topic, a key, a count and a total."""
    by_topic = defaultdict(list)
    for fact in facts:
        by_topic[fact[3]].append(fact)
    if unseen := by_topic["unseen"]:
        yield *unseen[0][:3], "unchecked", "", 1, any(fact[6] for fact in unseen)
    sample = {fact[4]: fact for fact in by_topic["sample"]}
    if values := sample.get("values"):
        when, weight = values[:3], values[6] / values[5]
        yield *when, "sample", "items", 1, weight
        yield *when, "sample", "item squares", 1, weight**2 / SCALE
        if "wrong" in sample:
            yield *when, "sample", "wrong items", 1, weight
    # Which fields an answer held was not kept. Those that were put to a person come first.
    fields = [fact[4] for fact in by_topic["reviewed"] + by_topic["audited"] + unseen]
    for *when, _, activity, _, answered in by_topic["untimed"]:
        for field in fields[:answered]:
            yield *when, "untimed values", f"{activity},{field}", 1, 0


def remove_new_facts(apps, editor):
    ItemFacts, Tally = (apps.get_model("reviewapp", name) for name in ("ItemFacts", "Tally"))
    topics, samples = ("unchecked", "untimed values"), ("items", "item squares", "wrong items")
    Tally.objects.filter(topic__in=topics).delete()
    Tally.objects.filter(topic="sample", key__in=samples).delete()
    for pk in list(ItemFacts.objects.values_list("pk", flat=True)):
        stored = ItemFacts.objects.get(pk=pk)
        stored.facts = [
            fact
            for fact in stored.facts
            if fact[3] not in topics and not (fact[3] == "sample" and fact[4] in samples)
        ]
        stored.save()


def default_seconds(costs):
    return DEFAULT_SECONDS * (len(costs.keyed) if costs.project.kind == "documents" else 1)


def unset_default_seconds(apps, editor):
    """The form used to fill the default in, after which it passed for the admin's own figure."""
    for costs in apps.get_model("reviewapp", "Costs").objects.all():
        if costs.seconds_per_item == default_seconds(costs):
            costs.seconds_per_item = None
            costs.save()


def set_default_seconds(apps, editor):
    for costs in apps.get_model("reviewapp", "Costs").objects.filter(seconds_per_item=None):
        costs.seconds_per_item = default_seconds(costs)
        costs.save()


class Migration(migrations.Migration):
    dependencies = [("reviewapp", "0004_deletion_records_and_webhook_pauses")]

    operations = [
        migrations.RunPython(recount, remove_new_facts),
        migrations.RunPython(unset_default_seconds, set_default_seconds),
    ]
