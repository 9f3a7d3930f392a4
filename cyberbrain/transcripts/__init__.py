"""Finds a person's corrections in their agents' local transcripts, and proposes them."""

from cyberbrain.transcripts.proposing import propose_signal
from cyberbrain.transcripts.scanning import ScanReport, SkippedFile, scan
from cyberbrain.transcripts.signals import Signal

__all__ = ["ScanReport", "Signal", "SkippedFile", "propose_signal", "scan"]
