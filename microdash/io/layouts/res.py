"""RES: descriptions before the ids, a call after each value, and two rows between the header and the genes."""

from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.layouts.gct import check_count
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    # The row of sample descriptions may be empty, and then the count follows the header directly.
    counts = [index for index, row in enumerate(rows[:3]) if index and row.text.strip().isdecimal()]
    names = rows[0].cells[2 : rows[0].extent : 2]
    if not counts or not names or any(rows[0].cells[3::2]):
        return None
    body = rows[counts[0] + 1 :]
    check_count("gene", int(rows[counts[0]].text), len(body))
    header = ["description", "Accession", *(heading for name in names for heading in (name, "call"))]
    layout = Layout("RES", 1, [0, *range(3, len(header), 2)], is_complete=True)
    return read_table(TextTable(header, body), context, layout)
