"""Tables as people save them: from a file to cells, from cells to columns, and to their types."""

from somwidget.io.tables.read import TableWarning, read_table

__all__ = ["TableWarning", "read_table"]
