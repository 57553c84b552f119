"""The demo: generated files go through the real workers, and their known values answer them."""

import io
import random
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from reviewapp.models import Item, Project, Role, State, User
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.engine import Engine
from reviewapp.schema.fields import FieldType, Value
from reviewapp.schema.values import count_changed, count_values
from reviewapp.services.common.errors import Conflict
from reviewapp.services.intake import uploads
from reviewapp.services.learning import policy
from reviewapp.services.operations import setup
from reviewapp.services.reporting import costs
from reviewapp.services.review import confirmations, reviews

REVIEWERS = ("simulated-reviewer-1", "simulated-reviewer-2")
DAYS = 14  # over which the arrivals are spread
AHEAD = 4  # files queued in each project, so that answers arrive while others are read
LEFT_TO_REVIEW = 6
POLICY = {"target_error": 0.1}  # laxer than the defaults, so that a few dozen answers certify it


@transaction.atomic
def prepare(password: str) -> None:
    admin = User.objects.get(username=setup.FIRST_ADMIN)
    admin.set_password(password)
    admin.save()
    if User.objects.filter(username__in=REVIEWERS).exists():
        return
    projects = Project.objects.filter(slug__in=BUILTIN_PROJECTS)
    for name in REVIEWERS:
        User.objects.create_user(name, role=Role.REVIEWER).projects.set(projects)
    for project in projects:
        fields = list(project.fields.all())
        policy.change(project, admin, POLICY)
        costs.change(
            project,
            admin,
            currency="EUR",
            hourly_rate=Decimal(35),
            error_cost=Decimal(2 if project.has_documents else "0.10"),
            seconds_per_item=None,
            keyed=fields,
        )


class Simulation:
    """Where it has got to is in the database, so a demo that was stopped goes on from there."""

    def __init__(self, engine: Engine, items: int) -> None:
        self.engine, self.items = engine, items
        self.began = timezone.now()
        self.truths: dict[int, dict[str, Value]] = {}

    def step(self) -> None:
        for project in Project.objects.filter(slug__in=BUILTIN_PROJECTS):
            own = project.items.filter(source__regex=r"^demo/\d+$")
            for item in own.filter(state=State.REVIEW, revision=0).order_by("id"):
                if _seed_of(item) < self.items - LEFT_TO_REVIEW:
                    with suppress(Conflict):  # a visitor has it open
                        self._answer(item)
            # Those that finished by themselves did so on arrival.
            own.filter(state=State.DONE, revision=0, finished_at__gte=self.began).update(
                finished_at=F("received_at"), tallied_state=""
            )
            unread = own.filter(state__in=[State.QUEUED, State.SCORING]).count()
            sent = _seed_of(last) + 1 if (last := own.order_by("id").last()) else 0
            for seed in range(sent, min(sent + AHEAD - unread, self.items)):
                self._send(project, seed)

    def _send(self, project: Project, seed: int) -> None:
        name, data, truth = self.engine.sample(project.slug, seed)
        place = min(1.0, (seed + random.uniform(-4, 4)) / self.items)
        arrived = self.began - timedelta(days=DAYS * (1 - place), hours=1)
        with transaction.atomic():
            item, _ = uploads.add_file(project, name, io.BytesIO(data), source=f"demo/{seed}")
            Item.objects.filter(pk=item.pk).update(received_at=arrived)
        self.truths[item.pk] = truth

    def _answer(self, item: Item) -> None:
        truth = self.truths.pop(item.pk, None)
        truth = truth or self.engine.sample(item.project.slug, _seed_of(item))[2]
        with transaction.atomic():
            item = reviews.lock(item.pk, None, revision=0)
            shown = dict(item.entries.filter(waiting=True).values_list("field__name", "value"))
            if not shown:
                return
            answers = {name: truth.get(name, value) for name, value in shown.items()}
            types = dict(item.project.fields.values_list("name", "type"))
            seen = sum(map(count_values, answers.values()))
            changed = (count_changed(FieldType(types[n]), shown[n], answers[n]) for n in shown)
            typed = seen if item.is_blind else sum(changed)
            looking, typing = (1.5, 7) if item.project.has_documents else (0.3, 1)
            seconds = (2 + looking * seen + typing * typed) * random.uniform(0.7, 1.3)
            user = User.objects.get(username=random.choice(REVIEWERS))
            reviews.submit(
                item.pk,
                user,
                answers,
                seconds=seconds,
                saw_predictions=not item.is_blind,
                confirmed=confirmations.EVERYTHING,
            )
            waited = timedelta(hours=random.expovariate(1 / 6))
            answered = min(item.received_at + waited, self.began)
            item.reviews.update(created_at=answered)
            Item.objects.filter(pk=item.pk).update(finished_at=answered)


def _seed_of(item: Item) -> int:
    return int(item.source.removeprefix("demo/"))
