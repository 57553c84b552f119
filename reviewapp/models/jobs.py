from django.db import models


class Wakeup(models.Model):
    """A message that is on its way to a worker. While the row exists, no second one is sent."""

    job = models.CharField(max_length=30, primary_key=True)
    sent_at = models.DateTimeField()


class Heartbeat(models.Model):
    """What the processes that do one job last reported."""

    job = models.CharField(max_length=30, primary_key=True)
    seen_at = models.DateTimeField()
    healthy_at = models.DateTimeField(null=True)  # when one last reported no problem
    problem = models.TextField(blank=True, default="")  # the last that was reported
