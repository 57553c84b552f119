"""Storing the results of a claim's items. They are weighed first, with no lock held."""

from collections.abc import Iterable, Mapping, Sequence

from reviewapp.models import Entry, Extractor, Item, Project, Review, State
from reviewapp.project import locks
from reviewapp.schema.engine import Content, RawScores
from reviewapp.schema.fields import FieldSpec
from reviewapp.services.common import bulk, queries
from reviewapp.services.gate.assessing import Assessor
from reviewapp.services.gate.audit_sampling import Lottery
from reviewapp.services.projects import live_versions
from reviewapp.services.review import reviews
from reviewapp.services.scoring import claims, contents, routing
from reviewapp.services.vendors.records import NO_BOUND

Scored = Mapping[int, tuple[Content, dict[Extractor, RawScores]]]  # by item id
Weighed = dict[Assessor, list[tuple[Item, list[Entry]]]]


class Batch:
    def __init__(self, claim: claims.Claim, project: Project, scored: Scored) -> None:
        self.project, self.scored = project, scored
        self.unstored = claim.items.filter(pk__in=queries.listed(scored)).order_by("pk")
        self.live, *self.shadows = map(Assessor, live_versions.running(project))
        self.lottery = Lottery(self.live.gate)

    def requeue_outdated(self, asked: Sequence[FieldSpec]) -> None:
        """The model or the fields may have changed during the reading, which is no file's fault."""
        names = {spec.name for spec in asked}
        has_new_field = names and any(each.name not in names for each in self.live.fields.values())
        if outdated := [
            pk
            for pk, (_, raw) in self.scored.items()
            if has_new_field or self.live.extractor not in raw
        ]:
            self.unstored.filter(pk__in=outdated).update(state=State.QUEUED, attempts=0)

    def store(self) -> None:
        if not self.project.has_documents and self._store_new_images() == len(self.scored):
            return
        # A document may be a copy of the one before it, and known answers teach the next item.
        for item in self.unstored.all():
            self._store_alone(item)

    def _store_new_images(self) -> int:
        """They depend on no other item, so workers store them side by side. Returns how many."""
        unlabelled = self.unstored.filter(is_history=False)
        if not (items := list(unlabelled)):
            return 0
        weighed = self._weigh(items)
        with locks.own_rows():
            # Any whose lease is just being renewed are skipped here, and stored alone.
            held = set(queries.lock_free(unlabelled).values_list("pk", flat=True))
            for assessor, pairs in weighed.items():
                weighed[assessor] = [pair for pair in pairs if pair[0].pk in held]
            self._save(weighed)
        return len(weighed[self.live])

    def _store_alone(self, item: Item) -> None:
        weighed = self._weigh([item])
        with locks.project(self.project.pk):
            locked = self.unstored.filter(pk=item.pk).select_for_update(no_key=True)
            if not locked.exists():
                return
            item.refresh_from_db(fields=["is_history", "known_answers"])  # labels may have come
            known, item.known_answers = item.known_answers, None
            self._save(weighed)
            if known is not None:
                ((_, entries),) = weighed[self.live]
                reviews.record(item, entries, known, Review(kind=Review.Kind.HISTORY))

    def _weigh(self, items: Sequence[Item]) -> Weighed:
        for item in items:
            item.project = self.project
        weighed = {}
        for assessor in (*self.shadows, self.live):  # the last one describes the item
            predicted = []
            for item in items:
                content, raws = self.scored[item.pk]
                if (raw := raws.get(assessor.extractor)) is not None:
                    predicted.append((item, assessor.predictions(item, raw), content.text.words))
            entries = assessor.weigh(predicted)
            weighed[assessor] = [
                (each[0], own) for each, own in zip(predicted, entries, strict=True)
            ]
        return weighed

    def _save(self, weighed: Weighed) -> None:
        read = [(item, self.scored[item.pk][0]) for item, _ in weighed[self.live]]
        for item, content in read:
            item.pages = len(content.text.page_sizes)
        contents.save(read)
        for assessor, pairs in weighed.items():
            assessor.conclude(pairs)
            _save_predictions(entry for _, entries in pairs for entry in entries)
        routing.route(weighed[self.live], self.lottery)
        live_versions.ask_for_refit(self.project.pk)


def assess_and_save(
    assessor: Assessor, item: Item, raw: RawScores, content: Content, before: int = NO_BOUND
) -> list[Entry]:
    """Store one more extractor's predictions. The entries stay unsaved.

    Only items whose id is below `before` inform the assessment.
    """
    entries = assessor.assess(item, assessor.predictions(item, raw), content.text.words, before)
    _save_predictions(entries)
    return entries


def _save_predictions(entries: Iterable[Entry]) -> None:
    """Each with its first assessment."""
    pairs = [(entry, entry.prediction) for entry in entries]
    for entry, prediction in pairs:
        for name in routing.ASSESSED:
            setattr(prediction, name, getattr(entry, name))
    bulk.insert([prediction for _, prediction in pairs])
    for entry, prediction in pairs:
        entry.prediction = prediction  # which has an id now
