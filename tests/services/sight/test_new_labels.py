import numpy as np
import pytest
from django.http import QueryDict

from reviewapp.models import Event, PassedError
from reviewapp.schema.fields import FieldSpec, FieldType
from reviewapp.services import deletion
from reviewapp.services.browsing import filters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.common.errors import Refused
from reviewapp.services.exporting import records
from reviewapp.services.new_labels import tagging, teaching
from reviewapp.services.projects import definitions
from reviewapp.services.reporting import tallying
from reviewapp.services.review import grid, reviews
from reviewapp.services.sight import choosing
from tests.factories import accept_by_hand, answer, make_embedded
from tests.searching import embedding, search_worker

CAT = FieldSpec("Cat", FieldType.LABEL, "A photo of a cat.")


def tagged(project):
    search = Search(project, filters.parse(project, QueryDict("label=Cat")))
    return {pk for ids in search.ids() for pk in ids}


@pytest.mark.django_db(transaction=True)
def test_a_new_label_is_taught_and_reaches_the_earlier_images(elog, admin, monkeypatch):
    monkeypatch.setattr(choosing, "ROUND", 8)
    monkeypatch.setattr(choosing, "SPREAD_OUT", 4)
    monkeypatch.setattr(teaching, "ENOUGH_ANSWERS", 16)
    monkeypatch.setattr(tagging, "CHUNK", 7)
    elog.fields.exclude(name="Plot").delete()
    accept_by_hand(elog, 2)
    waiting = make_embedded(elog, embedding(99, CAT))
    accept_by_hand(elog, 0)
    images = [make_embedded(elog, embedding(seed, CAT if seed % 2 else "")) for seed in range(30)]
    cats = {each.pk for each in images[1::2]}
    label = definitions.add_field(elog, CAT)
    assert teaching.added_later(elog) == {label.pk}

    with search_worker():
        with pytest.raises(Refused, match="Tagging needs"):
            tagging.start(label)
        first = teaching.next_round(label, teaching.standing(label))
        assert all(each.pk in cats for each in list(first)[:4])  # from the description alone
        for _ in range(2):
            asked = teaching.next_round(label, teaching.standing(label))
            answers = {each.pk: each.pk in cats for each in asked}
            assert len(teaching.save(label, admin, answers, 8)) == 8
        assert teaching.save(label, admin, answers, 8) == []  # sent twice
        rest = teaching.standing(label).unanswered
        facts = tallying.current_facts(list(elog.items.filter(pk__in=rest)))
        tagging.start(label)
    tagging.tag_earlier_images(seconds=60)

    assert tagged(elog) == cats
    assert set(Event.objects.filter(kind="corrected").values_list("item", flat=True)) == cats
    assert tallying.current_facts(list(elog.items.filter(pk__in=rest))) == facts
    unchecked = min(cats & set(rest))
    (record,) = records.records_of(elog, [unchecked], records.ExportRange(elog).condition)
    assert (record["fields"]["Cat"]["value"], record["fields"]["Cat"]["decided_by"]) == (
        True,
        records.MODEL,
    )

    answer(waiting, admin)  # it finishes later
    tagging.tag_earlier_images(seconds=60)
    assert tagged(elog) == cats | {waiting.pk}

    # A correction is no error of the gate's, and tagging again leaves it alone.
    reviews.submit(unchecked, admin, {"Cat": False})
    deletion.delete(waiting.pk, force=True)
    type(label.taught).objects.update(tagged_through=0)
    tagging.tag_earlier_images(seconds=60)
    assert tagged(elog) == cats - {unchecked}
    assert not PassedError.objects.exists() and not label.outcomes.exists()


def test_near_identical_images_share_a_grid_and_sit_together(elog, admin, monkeypatch):
    monkeypatch.setattr(grid, "SIZE", 4)
    elog.fields.exclude(name="Plot").delete()
    accept_by_hand(elog, 2)
    vectors = [embedding(seed, noise=1) for seed in (1, 2, 3, 4, 5, 1, 2)]
    ids = [make_embedded(elog, vector + np.float32(0.001)).pk for vector in vectors]
    shown = [entry.item_id for entry in grid.take(elog.fields.get(), admin)]
    assert shown == [ids[0], ids[5], ids[1], ids[6]]
    assert [each.item_id for each in grid.take(elog.fields.get(), admin, shown)] == shown
