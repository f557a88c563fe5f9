"""Hundreds of files from one program differ in one column only, and reading that alone is many times quicker."""

from dataclasses import replace

import numpy as np
import polars as pl

from microdash.io.joining.matrix import Matrix


class Siblings:
    """Of a file that was read in full as `first`, under the name `sample`."""

    def __init__(self, first: Matrix, content: bytes, sample: str) -> None:
        self.first, self.sample, self.ids = first, sample, None
        if first.place:
            self.head = b"".join(content.splitlines(keepends=True)[: first.place.lines[0] - 1])
            self.rows = np.array(first.place.lines) - first.place.lines[0]
            ids, values = self._columns(content)
            if np.array_equal(values, first.values):  # which it is not with decimal commas, for example
                self.ids = ids

    def read(self, content: bytes, sample: str) -> Matrix | None:
        """None unless it has the same header and the same ids, and a plain number for each."""
        if self.ids is None or not content.startswith(self.head):
            return None
        ids, values = self._columns(content)
        if not ids.equals(self.ids) or np.isnan(values).any():
            return None
        return replace(self.first, values=values, samples=self.first.samples.rename(index={self.sample: sample}))

    def _columns(self, content: bytes) -> tuple[pl.Series, np.ndarray]:
        place = self.first.place
        assert place
        try:
            cells = pl.read_csv(
                content[len(self.head) :],
                has_header=False,
                separator="\t",
                quote_char=None,
                columns=sorted([place.id_column, place.column]),
                infer_schema=False,
            )
            ids, values = cells.get_columns()[:: 1 if place.id_column < place.column else -1]
            return ids, values.gather(self.rows).cast(pl.Float64).to_numpy()[None]
        except pl.exceptions.PolarsError:
            return pl.Series(), np.full((1, 1), np.nan)
