"""Writes memories out as the files of other tools."""
