"""Runs the secret rules over a text, and reports where they matched but never what."""

from __future__ import annotations

from typing import NamedTuple

from cyberbrain.errors import SecretError
from cyberbrain.secrets.labelled_values import find_labelled
from cyberbrain.secrets.normal_form import normalise, origin_finder
from cyberbrain.secrets.patterns import RuleMatch, pattern
from cyberbrain.secrets.providers import find_provider_tokens, long_words
from cyberbrain.secrets.syntax import find_in_syntax, find_unprefixed_tokens
from cyberbrain.secrets.tables import find_in_tables

_MASK = "[redacted]"
_MEDIA = r"data:(?:image|audio|video|font)/[\w.+-]{1,40};base64,[A-Za-z0-9+/=]++"


class Secret(NamedTuple):
    """Where a secret is: `text[start:end]`, beginning on `line` (counted from 1)."""

    rule: str
    line: int
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Every secret in the text, in order and without overlaps. Takes time linear in its length."""
    matches = _matches(_without_media(normalise(text)))
    if not matches:
        return []
    origin = origin_finder(text)
    secrets: list[Secret] = []
    line = 1
    counted = 0
    for match in sorted(matches, key=lambda match: match.start):
        start = origin(match.start)
        end = origin(match.end)
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
            continue
        line += text.count("\n", counted, start)
        counted = start
        secrets.append(Secret(match.rule, line, start, end))
    return secrets


def refuse_secrets(text: str, where: str) -> None:
    """Raise `SecretError` if the text holds a secret. Nothing overrides this.

    `where` names the text for the reader, as in "the summary". The message gives that, the rule
    and the line, and never the value, even if `where` holds it.
    """
    secrets = find_secrets(text)
    if not secrets:
        return
    places = "; ".join(f"rule {found.rule}, line {found.line}" for found in secrets[:3])
    if len(secrets) > 3:
        places += f"; and {len(secrets) - 3} more"
    raise SecretError(
        f"Found what looks like a secret in {mask_secrets(where)} ({places}). "
        'Say where it is kept instead, as in "the password is in the team vault" or '
        '"the token is in $DEPLOY_TOKEN", or write <placeholder> in its place.'
    )


def mask_secrets(text: str) -> str:
    """The text with `[redacted]` in place of each secret."""
    kept = []
    position = 0
    for secret in find_secrets(text):
        kept.append(text[position : secret.start])
        position = secret.end
    return _MASK.join([*kept, text[position:]])


def _without_media(text: str) -> str:
    """Blank out embedded pictures and the like, whose random letters match some rule by chance."""
    if ";base64," not in text:
        return text
    return pattern(_MEDIA).sub(lambda match: " " * len(match[0]), text)


def _matches(text: str) -> list[RuleMatch]:
    """Every rule's matches. Specific rules come first, as the first at a place names it."""
    lowered = text.lower()
    suspects = long_words(text)
    return [
        *find_provider_tokens(text, suspects),
        *find_in_syntax(text, lowered),
        *find_unprefixed_tokens(text, suspects),
        *find_labelled(text, lowered),
        *find_in_tables(text, lowered),
    ]
