"""From bytes to a table of cells, and what those cells and their headings hold."""
