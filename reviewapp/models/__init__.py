from reviewapp.models.accounts import Role, Token, User
from reviewapp.models.items import Closure, Event, Item, Reading, State
from reviewapp.models.jobs import Heartbeat, Prompt
from reviewapp.models.learning import Calibration, Count, Extractor
from reviewapp.models.predictions import Assessment, Entry, Prediction, Route
from reviewapp.models.projects import Field, PolicyChange, Project
from reviewapp.models.reviews import Decision, Outcome, Review

__all__ = [
    "Assessment",
    "Calibration",
    "Closure",
    "Count",
    "Decision",
    "Entry",
    "Event",
    "Extractor",
    "Field",
    "Heartbeat",
    "Item",
    "Outcome",
    "PolicyChange",
    "Prediction",
    "Project",
    "Prompt",
    "Reading",
    "Review",
    "Role",
    "Route",
    "State",
    "Token",
    "User",
]
