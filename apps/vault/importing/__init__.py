"""Imports local files and indexes them in this process, so that no worker is needed.

`listing` says what is on disk, `planning` compares that with the vault, and `importer` acts.
"""

from apps.vault.importing.importer import FileReport, Importer
from apps.vault.importing.listing import find_files
from apps.vault.importing.planning import Change

__all__ = ["Change", "FileReport", "Importer", "find_files"]
