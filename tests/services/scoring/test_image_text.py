import io
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from reviewapp.models import ImageText
from reviewapp.schema.fields import Kind
from reviewapp.services import deletion
from reviewapp.services.browsing.filters import SearchFilters
from reviewapp.services.browsing.finding import Search
from reviewapp.services.common import jobs
from reviewapp.services.intake import uploads
from reviewapp.services.scoring import image_text
from tests.factories import make_image
from tests.worker.files.samples import picture
from worker import engine


def work(engine=engine):
    jobs.beat(Kind.IMAGES)
    image_text.Planner().queue_image_text()
    image_text.read_next(engine)


def test_a_devices_name_finds_its_screenshot_once_nothing_else_waits(elog):
    picture(["Quadrupole QF4218 current", "Setpoint 41.5 A"], (500, 120), 18).save(
        file := io.BytesIO(), "PNG"
    )
    file.seek(0)
    screenshot = make_image(elog, intake_options={"file": file})

    def found():
        return next(Search(elog, SearchFilters("qf4218")).ids())

    work()
    assert not ImageText.objects.exists()  # it is switched off
    image_text.switch(elog, True)
    image_text.Planner().queue_image_text()
    queued, _ = uploads.add_file(elog, "new.png", io.BytesIO(b"new"))
    work()
    assert (found(), image_text.progress(elog)) == ([], (0, 1))
    deletion.delete(queued.pk)
    work()
    assert (found(), image_text.progress(elog)) == ([screenshot.pk], (1, 1))
    deletion.delete(screenshot.pk, force=True)
    assert not found() and not ImageText.objects.exists()


def test_an_image_that_stops_the_worker_is_given_up_and_holds_no_other_up(elog):
    unreadable, poison = make_image(elog), make_image(elog)
    image_text.switch(elog, True)
    dying = SimpleNamespace(read_image_text=lambda data: 1 / 0)
    for attempt in range(3):
        with pytest.raises(ZeroDivisionError):
            work(dying)
        if not attempt:
            work()
            assert ImageText.objects.get(is_done=True).pk == unreadable.pk
        ImageText.objects.update(claimed_until=timezone.now() - timedelta(seconds=1))
    work(dying)
    assert ImageText.objects.get(pk=poison.pk).is_done
