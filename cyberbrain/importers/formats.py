"""Which markup an import reads, and the refusal for the rest."""

from __future__ import annotations

import re
from pathlib import Path

from cyberbrain.errors import InputError

HTML_SUFFIXES = (".html", ".htm")
# Notes in these formats are named when a folder holds them, so that none is missed unawares.
OTHER_NOTES = {
    ".rst": "reStructuredText",
    ".adoc": "AsciiDoc",
    ".asciidoc": "AsciiDoc",
    ".org": "Org",
    ".textile": "Textile",
    ".wiki": "wiki markup",
    ".mediawiki": "wiki markup",
    ".tex": "LaTeX",
    ".enex": "an Evernote export",
    ".opml": "OPML",
    ".ipynb": "a Jupyter notebook",
}
_BY_SUFFIX = OTHER_NOTES | {
    f".{name.lower()}": name
    for name in "PDF DOC DOCX RTF ODT XLS XLSX CSV TSV ZIP XML SVG YAML YML TOML INI MHTML".split()  # noqa: SIM905
}
_BY_START = {
    "<?xml": "XML",
    "{\\rtf": "RTF",
    "%pdf-": "PDF",
    "\\documentclass": "LaTeX",
    "#+title:": "Org",
}
_STARTS_AS_HTML = re.compile(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b")


def refuse_other_formats(path: Path) -> None:
    """Raise `InputError` if the file's name shows a format that is not read."""
    name = _BY_SUFFIX.get(path.suffix.lower())
    if name:
        raise _refusal(name)


def as_markdown(path: Path, text: str) -> str:
    """Return the text, with HTML converted. Raises `InputError` if it starts as other markup."""
    if path.suffix.lower() in HTML_SUFFIXES or _STARTS_AS_HTML.match(text):
        return _from_html(text)
    start = text[:200].lstrip().lower()
    for mark, name in _BY_START.items():
        if start.startswith(mark):
            raise _refusal(name)
    return text


def _from_html(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html5lib")
    for element in page.select("title, nav, template, noscript, svg, img"):
        element.extract()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
    )
    try:
        return str(converter.convert_soup(page))
    except RecursionError as error:
        raise InputError("its HTML is nested too deeply; save it as Markdown") from error


def _refusal(name: str) -> InputError:
    return InputError(
        f"this format ({name}) is not read; save it as Markdown, HTML, text or JSON Lines"
    )
