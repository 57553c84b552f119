from django.db import models


class Prompt(models.Model):
    """A message that is on its way to a worker. While the row exists, no second one is sent."""

    job = models.CharField(max_length=30, primary_key=True)
    sent_at = models.DateTimeField()


class Heartbeat(models.Model):
    """When a worker that takes this job was last known to be alive."""

    job = models.CharField(max_length=30, primary_key=True)
    seen_at = models.DateTimeField()
