"""Reversible edits of other programs' files, which leave every other byte as it was."""
