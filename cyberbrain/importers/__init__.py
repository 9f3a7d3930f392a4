"""Brings in rule files, notes and JSON Lines as candidates, and writes memories out again."""

from cyberbrain.importers.exporting import Exported, export
from cyberbrain.importers.finding import find_agent_files
from cyberbrain.importers.importing import import_paths
from cyberbrain.importers.report import ImportReport, Skipped

__all__ = ["Exported", "ImportReport", "Skipped", "export", "find_agent_files", "import_paths"]
