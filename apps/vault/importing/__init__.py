"""Imports local files and indexes them in this process, so that no worker is needed."""

from apps.vault.importing.importer import Change, FileReport, Importer
from apps.vault.importing.listing import find_files

__all__ = ["Change", "FileReport", "Importer", "find_files"]
