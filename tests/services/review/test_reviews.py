import pytest
from django.utils import timezone

from reviewapp.models import Closure, Count, Item, Outcome, Review
from reviewapp.services.common.errors import Conflict, InvalidAnswers
from reviewapp.services.exporting.results import result_of
from reviewapp.services.gate import confirmed_counts
from reviewapp.services.review import apply_reviews, reviews
from tests.factories import accept_by_hand, answer, make_document, make_user


def counted(project, topic):
    return dict(confirmed_counts.commonest(project, topic).values_list("text", "count"))


def test_a_new_project_reviews_everything(receipts):
    item = make_document(receipts, vendor="Blue Cafe", total="9.00", sure=0.9999)
    assert item.state == "review"
    assert {field["route"] for field in result_of(item)["fields"].values()} == {"audit"}


def test_accepting_and_correcting_count_different_words(receipts, reviewer):
    answer(make_document(receipts, vendor="Blue Cafc"), reviewer)
    assert counted(receipts, confirmed_counts.WORDS) == {"blue": 1, "cafc": 1}
    answer(make_document(receipts, vendor="Blue Cafc Cafc"), reviewer, vendor="Blue Cafe")
    assert counted(receipts, confirmed_counts.WORDS) == {"blue": 2, "cafc": 1, "cafe": 1}
    assert counted(receipts, confirmed_counts.values_topic("vendor")) == {
        "Blue Cafc": 1,
        "Blue Cafe": 1,
    }


def test_a_later_correction_replaces_the_counts_and_the_outcome(receipts, reviewer):
    item = answer(make_document(receipts, total="9.00"), reviewer)
    finished_at = item.finished_at
    item = reviews.submit(item.pk, reviewer, {"total": "8,00"})
    assert counted(receipts, confirmed_counts.values_topic("total")) == {"8.00": 1}
    assert item.outcomes.get(field__name="total").wrong
    assert item.predictions.get(field__name="total").predicted == "9.00"
    assert item.finished_at == finished_at
    assert [event.kind for event in item.events.order_by("id")] == ["done", "corrected"]


def test_undo_takes_back_all_that_was_learned(receipts, reviewer):
    item = answer(make_document(receipts, vendor="Blue Cafe"), reviewer, vendor="Red Inn")
    item = reviews.undo(item.reviews.get(), reviewer)
    assert (item.state, item.vendor, item.reviews.count()) == ("review", "Blue Cafe", 2)
    assert not Count.objects.exists()
    assert not Outcome.objects.exists()


def test_unchecked_values_are_neither_counted_nor_evidence(receipts, reviewer):
    accept_by_hand(receipts)
    item = make_document(
        receipts, vendor="Blue Cafe", date="2023-04-05", total="9.00", sure={"total": 0.5}
    )
    item = answer(item, reviewer, date="2023-04-06")
    assert item.state == "done"
    assert counted(receipts, confirmed_counts.values_topic("vendor")) == {}
    assert [outcome.field.name for outcome in item.outcomes.all()] == ["total"]
    assert item.outcomes.get().drawn_at is None


def test_an_item_waits_until_every_field_is_answered(receipts, reviewer):
    item = reviews.submit(make_document(receipts, total="9.00").pk, reviewer, {"total": "9"})
    assert item.state == "review"
    assert answer(item, reviewer).state == "done"


def test_one_bad_value_records_nothing(receipts, reviewer):
    item = make_document(receipts)
    with pytest.raises(InvalidAnswers) as refusal:
        reviews.submit(item.pk, reviewer, {"date": "banana", "total": "9.00", "colour": "red"})
    assert set(refusal.value.problems) == {"date", "colour"}
    assert not Review.objects.exists()


def test_typed_values_are_settled_by_the_document(receipts, reviewer):
    item = make_document(receipts, address="12/25/2022 3,50")
    item = reviews.submit(item.pk, reviewer, {"date": "04/05/2023", "total": "1.234"})
    fields = result_of(item)["fields"]
    assert (fields["date"]["value"], fields["total"]["value"]) == ("2023-04-05", "1234.00")
    with pytest.raises(InvalidAnswers, match="day-first or month-first"):
        reviews.submit(make_document(receipts).pk, reviewer, {"date": "04/05/2023"})


def test_a_doubled_submit_counts_once_and_a_stale_one_is_refused(receipts, reviewer):
    item = make_document(receipts)
    for _ in range(2):
        reviews.submit(item.pk, reviewer, {"total": "1"}, key="once", revision=0)
    assert Review.objects.count() == 1
    with pytest.raises(Conflict):
        reviews.submit(item.pk, reviewer, {"total": "2"}, key="other", revision=0)


def test_an_item_that_another_has_open_is_refused(receipts, reviewer, settings):
    item = make_document(receipts)
    Item.objects.update(
        holder=make_user("other"), held_until=timezone.now() + settings.REVIEW_LEASE
    )
    with pytest.raises(Conflict, match="other has this item open"):
        answer(item, reviewer)


def test_values_read_from_a_rejected_audit_count_as_wrong(receipts, reviewer):
    item = reviews.close(make_document(receipts, total="9.00").pk, reviewer, Closure.WRONG_KIND)
    assert result_of(item)["fields"] == {}
    assert [(each.field.name, each.wrong) for each in item.outcomes.all()] == [("total", True)]


def test_imported_history_is_blind_evidence_and_needs_no_review(receipts):
    item = make_document(
        receipts, total="9.00", intake_options={"known_answers": {"total": "8.00"}}
    )
    assert item.state == "done"
    assert [(each.blind, each.wrong) for each in item.outcomes.all()] == [(True, True)]


def test_saving_an_item_keeps_what_another_process_wrote_since_it_was_read(receipts):
    item = make_document(receipts, total="9.00")
    Item.objects.update(tallied_state="review", vendor="Acme")
    item.refresh_from_db(fields=["vendor"])
    item.vendor = ""
    apply_reviews.update_state(item, apply_reviews.entries_of(item))
    assert Item.objects.values_list("tallied_state", "vendor").get() == ("review", "")
