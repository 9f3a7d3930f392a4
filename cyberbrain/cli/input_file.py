"""Reads a file that the command line names."""

from __future__ import annotations

import click

from cyberbrain.errors import InputError


def read_text(path: str) -> str:
    """A file's text in whatever encoding it was saved, or for `-` standard input."""
    from cyberbrain.text.charset import decode, decode_expecting_utf8

    try:
        with click.open_file(path, "rb") as file:
            data = file.read()
        if path == "-":  # `catalog -` and `recall -` are on the warm path.
            return decode_expecting_utf8(data)
        return decode(data)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
