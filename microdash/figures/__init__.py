"""Results in; sentences, Plotly figures and tables out. Pages and the report show the same blocks."""
