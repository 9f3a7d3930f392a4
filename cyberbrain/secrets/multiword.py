"""Labelled secrets that are more than one word: login pairs, passphrases and recovery phrases."""

from __future__ import annotations

from cyberbrain.secrets.connectors import link_of
from cyberbrain.secrets.label_words import Label
from cyberbrain.secrets.patterns import RuleMatch, pattern
from cyberbrain.secrets.shapes import is_name, shape_of


def find_spaced_value(text: str, label: Label) -> RuleMatch | None:
    """A passphrase or an app password, written as separate words without quotes."""
    if label.kind != "password":
        return None
    source = r"(?: is|:|是) ?((?:[a-z]{3,12} ){3,7}[a-z]{3,12})(?=[.。,，\"\r\n]|$)"
    match = pattern(source).match(text, label.end)
    if not match or shape_of(match[1]) != "phrase":
        return None
    in_fours = all(len(word) == 4 for word in match[1].split())
    is_phrase = text[label.start : label.end].lower() == "passphrase"
    if in_fours or is_phrase:
        return RuleMatch("password", *match.span(1))
    return None


def find_login_pair(text: str, label: Label) -> RuleMatch | None:
    """A user name and its password side by side: "log in as admin / X"."""
    line = text[label.end : label.end + 100].partition("\n")[0]
    if not pattern(r"\d|[a-z][A-Z]").search(line):
        return None
    source = (
        r"""[\w`"'] ?(/|:|\bwith |\band |,|\bis |[是用和]) ?[`"']?(?=([!#-&(-.0-9;-_a-~]{6,64}))"""
    )
    for match in pattern(source).finditer(line):
        value = match[2].rstrip(".,;)]")
        if _is_paired_password(line, match.start(1), match[1], value):
            start = label.end + match.start(2)
            return RuleMatch("login-pair", start, start + len(value))
    return None


def find_account_pair(text: str, label: Label) -> RuleMatch | None:
    """A name and its password straight after the label: `账密 NAME X` or `测试号 NAME/X`."""
    source = r"[ :是为]{0,3}+[\w.@+-]{2,40}+( ?/ ?| )([!#-&(-.0-9;-_a-~]{6,64}+)(?![/:])"
    match = pattern(source).match(text, label.end)
    if not match:
        return None
    value = match[2].rstrip(".,;)]")
    shape = shape_of(value)
    # After a mere space a simple value may be the next word, unless the label says "password".
    is_paired = "/" in match[1] or text[label.end - 1] == "密"
    if shape == "strong" or (shape == "simple" and is_paired and not is_name(value)):
        return RuleMatch("login-pair", match.start(2), match.start(2) + len(value))
    return None


def _is_paired_password(line: str, position: int, joint: str, value: str) -> bool:
    shape = shape_of(value)
    lead = line[:position]
    if (
        shape not in ("strong", "simple")
        or pattern(r"\S{40}").search(lead)
        or "://" in line[: position + 3]
        or "/" in lead
    ):
        return False
    if pattern(r"[!@#$%^&*+?]").search(value) and (shape == "strong" or joint == "/"):
        return True
    if link_of("", lead.lower()) is None or joint not in ("/", ":"):
        return False
    named = pattern(r"(?i)(?:\b(?:admin|root|test|guest|demo)\w{0,8}|@[\w.-]{3,40})[`\"']? ?$")
    return named.search(lead) is not None and (shape == "strong" or value[-2:].isdigit())


def find_recovery_phrase(lowered: str, label: Label) -> RuleMatch | None:
    """The twelve or more words that restore a wallet."""
    source = r"""[^\n]{0,30}?(?: is|[:=是为])[\s"'`]{0,4}((?:[a-z]{3,8},? ){11,23}[a-z]{3,8})\b"""
    match = pattern(source).match(lowered, label.end)
    if match is None or pattern(r"\b(?:the|and|for|with|are|not|from)\b").search(match[1]):
        return None
    return RuleMatch("recovery-phrase", *match.span(1))
