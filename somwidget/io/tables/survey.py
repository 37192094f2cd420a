"""What a table's first rows show of it, before its header is known."""

from collections import Counter

from somwidget.io.tables.numbers import is_gap, parse
from somwidget.io.tables.rows import Row

MOST_TITLE_ROWS = 50

_SAMPLE_ROWS = 200


class Survey:
    """The first ``rows``. The later of them, clear of any titles, stand for the data.

    Attributes
    ----------
    numeric : list of int
        The columns in which numbers prevail.
    width, length : int
        How many cells a row usually fills, and how many it usually has.
    """

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows[:_SAMPLE_ROWS]
        self.later = self.rows[min(len(self.rows) // 2, MOST_TITLE_ROWS) :]
        numbers, others = Counter[int](), Counter[int]()
        for row in self.later:
            for column, cell in enumerate(row.cells):
                if not is_gap(cell):
                    (numbers if parse(cell) else others)[column] += 1
        self.numeric = sorted(column for column in numbers if numbers[column] >= others[column])
        self.width = Counter(len(row.filled) for row in self.later).most_common(1)[0][0]
        self.length = Counter(row.length for row in self.later).most_common(1)[0][0]

    def is_comment(self, row: Row) -> bool:
        """Tell whether a row begins with # and is not as long as a header would be."""
        return row.packed.startswith("#") and row.length != self.length

    def at_numbers(self, row: Row) -> list[str]:
        """Give a row's cells in the columns of numbers."""
        cells = row.padded(1 + max(self.numeric, default=0))
        return [cells[column] for column in self.numeric]

    def measures(self, row: Row) -> list[str]:
        """Give those of them that are not gaps."""
        return [cell for cell in self.at_numbers(row) if not is_gap(cell)]

    def labels(self, row: Row) -> list[str]:
        """Give what a row has in the other columns, less the gaps."""
        numeric = set(self.numeric)
        return [cell for at, cell in enumerate(row.cells) if not (at in numeric or is_gap(cell))]
