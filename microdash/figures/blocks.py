"""What a view is made of. All text here is plain; whoever shows it escapes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from microdash.studies.framework.result import Result

if TYPE_CHECKING:
    import plotly.graph_objects as go

_OFTEN_EMPTY = ("description", "poorly_measured", "flaws", "class")


@dataclass
class Text:
    text: str
    heading: str = ""
    warning: bool = False


@dataclass
class Plot:
    name: str  # of its downloads
    title: str
    figure: "go.Figure"
    caption: str = ""
    half: bool = False  # shares its row
    picks: str = ""  # the URL parameter that a click sets, to the point's custom data


@dataclass
class Table:
    name: str
    title: str
    frame: pd.DataFrame
    caption: str = ""
    half: bool = False
    picks: str = ""  # the column, and URL parameter, that a click on a row sets
    most_rows: int = 2000  # shown; the download has them all
    content: Any = None  # what a page draws in place of the plain grid

    def __post_init__(self) -> None:
        self.frame = self.frame.drop(
            columns=[name for name in _OFTEN_EMPTY if name in self.frame and self.frame[name].eq("").all()]
        )


@dataclass
class Finding:
    """One of a summary's questions, with its answer and at most one figure."""

    topic: str
    question: str
    answer: str
    warning: bool = False
    plot: Plot | None = None


@dataclass
class Choose:
    """What a view focuses on. A report shows the default."""

    parameter: str
    label: str
    choices: Sequence[str]
    value: str


Block = Text | Plot | Table | Finding | Choose
Focus = Mapping[str, str]


class View(NamedTuple):
    id: str
    title: str
    blocks: Callable[[Result, Focus], list[Block]]


def chosen(focus: Focus, parameter: str, label: str, choices: Sequence[str], default: str) -> Choose:
    return Choose(parameter, label, choices, focus[parameter] if focus.get(parameter) in choices else default)
