"""Finds a person's corrections in their agents' local transcripts, and proposes them."""

from cyberbrain.transcripts.candidates import propose_signal
from cyberbrain.transcripts.run import ScanReport, SkippedFile, scan
from cyberbrain.transcripts.signals import Signal

__all__ = ["ScanReport", "Signal", "SkippedFile", "propose_signal", "scan"]
