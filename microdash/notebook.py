"""How data sets, results and models show themselves in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

_MOST_ROWS, _MOST_COLUMNS = 24, 16


def as_html(title: str, paragraphs: Iterable[str], table: pd.DataFrame | None = None) -> str:
    """All text is escaped: it may come from a user's file."""
    parts = [f"<p><strong>{escape(title)}</strong></p>", *(f"<p>{escape(text)}</p>" for text in paragraphs)]
    if table is not None:
        parts.append(
            table.to_html(max_rows=_MOST_ROWS, max_cols=_MOST_COLUMNS, float_format="{:.4g}".format, na_rep="")
        )
    return f"<div>{''.join(parts)}</div>"
