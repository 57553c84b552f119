from reviewapp.models.accounts import Role, Token, User
from reviewapp.models.choices import ListedChoice, VendorDefault
from reviewapp.models.deletions import Deletion, ProjectRemoval
from reviewapp.models.exchange import (
    Batch,
    BatchRow,
    Delivery,
    LabelledUpload,
    OtherSource,
    StagedFile,
    TakenFile,
    WatchedFolder,
    Webhook,
)
from reviewapp.models.guards import PassedError, VendorHold, Withdrawal
from reviewapp.models.images import ImageText, TaughtLabel
from reviewapp.models.items import Closure, Event, Item, Reading, State
from reviewapp.models.jobs import Heartbeat, Wakeup
from reviewapp.models.layouts import Layout
from reviewapp.models.learning import Calibration, Count, Extractor
from reviewapp.models.logbooks import Logbook, LogbookAttachment
from reviewapp.models.mail import Mailbox, TakenMessage
from reviewapp.models.origins import Origin
from reviewapp.models.predictions import Assessment, Entry, Prediction, Route
from reviewapp.models.projects import Field, PolicyChange, Project
from reviewapp.models.reports import Costs, ItemFacts, Tally
from reviewapp.models.reviews import Decision, Outcome, Review
from reviewapp.models.search import SearchRow
from reviewapp.models.vendors import (
    ConfirmedDocument,
    DetailSource,
    DocumentTerm,
    Vendor,
    VendorDetail,
)

__all__ = [
    "Assessment",
    "Batch",
    "BatchRow",
    "Calibration",
    "Closure",
    "ConfirmedDocument",
    "Costs",
    "Count",
    "Decision",
    "Deletion",
    "Delivery",
    "DetailSource",
    "DocumentTerm",
    "Entry",
    "Event",
    "Extractor",
    "Field",
    "Heartbeat",
    "ImageText",
    "Item",
    "ItemFacts",
    "LabelledUpload",
    "Layout",
    "ListedChoice",
    "Logbook",
    "LogbookAttachment",
    "Mailbox",
    "Origin",
    "OtherSource",
    "Outcome",
    "PassedError",
    "PolicyChange",
    "Prediction",
    "Project",
    "ProjectRemoval",
    "Reading",
    "Review",
    "Role",
    "Route",
    "SearchRow",
    "StagedFile",
    "State",
    "TakenFile",
    "TakenMessage",
    "Tally",
    "TaughtLabel",
    "Token",
    "User",
    "Vendor",
    "VendorDefault",
    "VendorDetail",
    "VendorHold",
    "Wakeup",
    "WatchedFolder",
    "Webhook",
    "Withdrawal",
]
