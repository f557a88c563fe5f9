"""Two classes from a time and an event: who had the event by a chosen time, and who was still free of it then."""

import re
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from microdash.errors import InputError, listing
from microdash.labels import NO_LABEL, folded
from microdash.settings import Settings

EVENT, NO_EVENT = "event", "no event"
_DID_NOT = re.compile(r"0(:.*)?|n|no.*|false|alive|living|censor.*|.*free|remission")
_DID = re.compile(r"1(:.*)?|y|yes|true|dead|died|death|deceased|event|(relaps|recur|progress|metasta).*")


class Horizon(Settings):
    time: str = Field(title="Time column")
    event: str = Field(title="Event column")
    at: float = Field(gt=0, title="Horizon", description="In the time column's unit.")

    @property
    def column(self) -> str:
        return f"{self.event} by {self.at:g}"

    def classes(self, times: Sequence[str], events: Sequence[str]) -> np.ndarray:
        """Empty for a sample that was censored before the horizon, or lacks either value."""
        time, happened = np.array(list(map(self._number, times))), self._happened(list(map(folded, events)))
        has_event = (happened == 1) & (time <= self.at)
        is_free = ~np.isnan(happened) & (time >= self.at) & ~has_event
        return np.select([has_event, is_free], [EVENT, NO_EVENT], "").astype(object)

    def _number(self, cell: str) -> float:
        try:
            return np.nan if folded(cell) in NO_LABEL else float(cell.replace(",", "."))
        except ValueError:
            raise InputError(f"The time column '{self.time}' holds '{cell}', which is not a number.") from None

    def _happened(self, events: list[str]) -> np.ndarray:
        """1, 0, or NaN where it is not known."""
        written = set(events) - NO_LABEL
        meant = {"1": 0, "2": 1}  # as R codes it
        if written != meant.keys():
            meant = {cell: 0 if _DID_NOT.fullmatch(cell) else 1 if _DID.fullmatch(cell) else -1 for cell in written}
        if unclear := sorted(cell for cell in written if meant[cell] < 0):
            raise InputError(
                f"The event column '{self.event}' holds {listing(unclear)}. Write 1 for an event, and 0 for none."
            )
        return np.array([meant.get(cell, np.nan) for cell in events], float)
