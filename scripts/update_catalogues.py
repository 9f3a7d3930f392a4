"""Brings the page's gettext catalogues up to date with its code. `make messages` runs it.

New messages are added with an empty translation and listed, and unused ones are removed.
"""

import io
from fnmatch import fnmatch
from pathlib import Path
from typing import get_args

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from cyberbrain.advice import ADVICE
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES
from cyberbrain.recall.answer import MissReason
from cyberbrain.web.i18n import LANGUAGES, SOURCE_LANGUAGE

WEB = Path(__file__).parent.parent / "cyberbrain" / "web"
TRANSLATED = [code for code in LANGUAGES if code != SOURCE_LANGUAGE]
# A file's messages go to the first catalogue that has a pattern for its name.
DOMAINS = {
    "decisions": [
        "backlog.*",
        "candidate*",
        "commit*",
        "decision*",
        "error*",
        "fields.*",
        "forms.*",
        "history*",
        "inbox*",
        "refused.*",
    ],
    "pages": ["*"],
}
# What `vocabulary.term` is given at run time.
TERMS = [
    *KINDS,
    *SOURCES,
    *STATUSES,
    *("add", "update", "retire", "restore", "consolidate", "remove"),
    *("trigger", "path", "command", "error", "address"),
    *("triggers", "paths", "commands", "errors", "needs", "provides"),
    *("source", "origin", "created", "updated", "expires"),
    *get_args(MissReason),
    *("terminal", "flag", "web", "policy"),
]
_METHODS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract"), ("**.js", "javascript")]
_OPTIONS = {"**.html": {"trimmed": "true", "silent": "false"}, "**.js": {"template_string": True}}


def catalogue_path(code, domain):
    return WEB / "locales" / code / "LC_MESSAGES" / f"{domain}.po"


def domain_of(path):
    name = Path(path).name
    return next(domain for domain in DOMAINS if any(fnmatch(name, p) for p in DOMAINS[domain]))


def extract():
    """Return the messages in the code, as a template for each catalogue."""
    templates = {domain: Catalog() for domain in DOMAINS}
    for path, _line, message, _comments, context in extract_from_dir(WEB, _METHODS, _OPTIONS):
        location = (Path(path).as_posix(), None)
        templates[domain_of(path)].add(message, locations=[location], context=context)
    for word in TERMS:
        templates["pages"].add(word, locations=[("vocabulary.py", None)], context="term")
    for step in {advice.web for advice in ADVICE.values() if advice.web}:
        templates["decisions"].add(step, locations=[("vocabulary.py", None)], context="next step")
    return templates


def updated(path, template):
    """Return the catalogue at `path` with just the messages of `template`."""
    catalogue = read_po(io.BytesIO(path.read_bytes()))
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    return catalogue


def as_bytes(catalogue):
    written = io.BytesIO()
    write_po(written, catalogue, width=100, sort_output=True, ignore_obsolete=True)
    return written.getvalue().rstrip() + b"\n"


def untranslated(catalogue):
    """List the messages that lack a translation, or one of its plural forms."""
    missing = []
    for message in catalogue:
        forms = message.string if message.pluralizable else [message.string]
        if message.id and (message.fuzzy or not all(forms)):
            missing.append(message.id)
    return missing


if __name__ == "__main__":
    for domain, template in extract().items():
        for code in TRANSLATED:
            path = catalogue_path(code, domain)
            catalogue = updated(path, template)
            path.write_bytes(as_bytes(catalogue))
            for message in untranslated(catalogue):
                print(f"{code}/{path.name} lacks {message!r}")
