"""What each kind of layout provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from reviewapp.models import Project
from reviewapp.services.exporting.formats import Download
from reviewapp.services.exporting.layouts.options import Options
from reviewapp.services.exporting.layouts.values import Gap, Values
from reviewapp.services.exporting.records import Record


@dataclass(frozen=True, slots=True)
class Title:
    """What the files of one export are called, and when it was made."""

    stem: str
    made_at: datetime


class Writer(ABC):
    options_class: ClassVar[type[Options]]
    advice: ClassVar[str] = ""  # how to import the files

    def __init__(self, project: Project, options: dict[str, Any]) -> None:
        self.project = project
        self.options: Any = self.options_class.model_validate(options)

    @abstractmethod
    def read(self, values: Values) -> Any:
        """The item in the form that `files` writes. What it lacks is noted in `values`."""

    @abstractmethod
    def files(self, records: Iterable[Record], title: Title) -> list[Download]:
        """The records must have no gaps."""

    def gaps(self, record: Record) -> list[Gap]:
        self.read(values := Values(record))
        return values.gaps

    def read_all(self, records: Iterable[Record]) -> Iterator[Any]:
        return (self.read(Values(record)) for record in records)
