"""The page's languages: gettext catalogues, and the language of the request being answered.

Templates, views and scripts call the same `_`, `ngettext` and `pgettext`. Values are named in a
message as `%(name)s`, and the count of `ngettext` is `%(num)s`.
"""

from __future__ import annotations

import io
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from babel import negotiate_locale
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations

# Each is named in its own words, for the switch.
LANGUAGES = {"en": "English", "zh": "中文"}
SOURCE_LANGUAGE = "en"

language = ContextVar("language", default=SOURCE_LANGUAGE)


def negotiate(accept_language: str) -> str:
    """Choose a language from an `Accept-Language` header, which browsers send best first."""
    wanted = [entry.split(";")[0].split("-")[0].strip() for entry in accept_language.split(",")]
    return negotiate_locale([code.lower() for code in wanted], LANGUAGES) or SOURCE_LANGUAGE


def gettext(message: str, /, **values: object) -> str:
    return translations().gettext(message) % grouped(values)


def pgettext(context: str, message: str, /, **values: object) -> str:
    return str(translations().pgettext(context, message)) % grouped(values)


def ngettext(singular: str, plural: str, num: int, /, **values: object) -> str:
    return translations().ngettext(singular, plural, num) % grouped({"num": num, **values})


_ = gettext


def N_(message: str) -> str:  # noqa: N802
    """Mark a message for the catalogues, to be translated later."""
    return message


def grouped(values: dict[str, object]) -> dict[str, object]:
    """Write the whole numbers among a message's values with thousands separators."""
    return {name: f"{value:,}" if type(value) is int else value for name, value in values.items()}


def translations() -> Translations:
    return _compiled(language.get())


def script_messages() -> dict[str, str | list[str]]:
    """Return the translations that the page's scripts need, by their English text."""
    return _script_messages(language.get())


@cache
def _catalogues(code: str) -> list[Catalog]:
    if code == SOURCE_LANGUAGE:
        return []
    folder = files(__package__) / "locales" / code / "LC_MESSAGES"
    found = sorted(folder.iterdir(), key=lambda file: file.name)
    return [read_po(io.BytesIO(file.read_bytes())) for file in found if file.name.endswith(".po")]


@cache
def _compiled(code: str) -> Translations:
    """Compile the catalogues in memory, so that no binary file can fall out of date."""
    merged = Translations()
    for catalogue in _catalogues(code):
        compiled = io.BytesIO()
        write_mo(compiled, catalogue)
        compiled.seek(0)
        merged.add_fallback(Translations(compiled))
    return merged


@cache
def _script_messages(code: str) -> dict[str, str | list[str]]:
    messages: dict[str, str | list[str]] = {}
    for catalogue in _catalogues(code):
        for message in catalogue:
            if not any(path.endswith(".js") for path, _line in message.locations):
                continue
            if isinstance(message.id, str):
                messages[message.id] = str(message.string)
            else:
                messages[message.id[0]] = list(message.string or ())
    return messages
