"""Brings in rule files, notes and JSON Lines as candidates."""

from cyberbrain.importers.discovery import find_agent_files
from cyberbrain.importers.report import ImportReport, Skipped
from cyberbrain.importers.run import import_paths

__all__ = ["ImportReport", "Skipped", "find_agent_files", "import_paths"]
