"""Tells a correction from everything else that people type, in English and Chinese."""

from cyberbrain.transcripts.corrections.classifier import Correction, find_corrections

__all__ = ["Correction", "find_corrections"]
