"""Files: saved maps and runs, tables, and other tools' formats."""

from somwidget.io.archive import load, save
from somwidget.io.minisom import from_minisom, minisom_nodes
from somwidget.io.sompak import Dat, read_cod, read_dat, write_cod, write_dat
from somwidget.io.spreadsheet import write_csv
from somwidget.io.tables import TableWarning, read_table

__all__ = [
    "Dat",
    "TableWarning",
    "from_minisom",
    "load",
    "minisom_nodes",
    "read_cod",
    "read_dat",
    "read_table",
    "save",
    "write_cod",
    "write_csv",
    "write_dat",
]
