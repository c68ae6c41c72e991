"""Problem files as people save them: one reader for every command."""

from mwp_core.files.reader import read_rows
from mwp_core.files.row import FileOptions, Row

__all__ = ["FileOptions", "Row", "read_rows"]
