"""Reads a file that the command line names."""

from __future__ import annotations

import click

from cyberbrain.errors import InputError


def read_text(path: str) -> str:
    """A file's text in whatever encoding it was saved, or for `-` standard input."""
    from cyberbrain.text.charset import decode

    try:
        with click.open_file(path, "rb") as file:
            return decode(file.read())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
