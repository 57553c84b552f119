from reviewapp.models import Logbook
from reviewapp.services.intake.logbooks import pulling, setup


def add_logbook(project, kind, location, password="", **options):
    options.setdefault("link", "https://log.test/logs/{id}")
    logbook = Logbook(project=project, kind=kind, location=str(location), **options)
    setup.prepare(logbook, password)
    setup.save(logbook)
    return logbook


def pull(logbook):
    """Returns why it stopped, if it did."""
    pulling.pull(logbook.pk)
    logbook.refresh_from_db()
    return logbook.error


def sources(project):
    return sorted(project.items.filter(deleted_at=None).values_list("source", flat=True))


def problems(logbook):
    return {row.details["name"]: (row.status, row.problem) for row in setup.unused(logbook)}
