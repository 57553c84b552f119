"""The parts of the report page. It opens on the summary, and each other part is one click away."""

from typing import NamedTuple


class Part(NamedTuple):
    name: str
    title: str
    purpose: str = ""

    @property
    def template(self) -> str:
        return f"report/{self.name}.html"


PARTS = (
    Part("summary", "Summary"),
    Part("savings", "The savings", "How the hours and money add up, and what they rest on."),
    Part("trends", "Over time", "Whether automation is growing and the backlog is shrinking."),
    Part("work", "Where the work goes", "What still takes people's time, and who does it."),
    Part("model", "How the model did", "Detail for those who compare or improve the models."),
)
# By the value of `view` in the address: the title of its link, and what it shows.
VIEWS = {
    "": (PARTS[0].title, PARTS[:1]),
    **{part.name: (part.title, (part,)) for part in PARTS[1:]},
    "all": ("All, for printing", PARTS),
}
