"""Classifies a value by its look alone: a placeholder, a name, or a possible secret."""

from __future__ import annotations

from typing import Literal

from cyberbrain.secrets.patterns import pattern

# word: swordfish. phrase: correct-horse-battery. number: 482913. simple: hunter2.
# strong: Tr0ub4dor&3. hex: a digest or UUID. random: any other generated string.
Shape = Literal["word", "phrase", "number", "simple", "strong", "hex", "random"]

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_SWITCH = r"[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])"
_HEX = r"(?:0x)?[0-9a-fA-F]{16,}|[0-9a-fA-F]{4,}(?:-[0-9a-fA-F]{4,}){3,}"
_NOT_A_WORD = r"^[^aeiouy]*$|[^aeiouy]{5}|q[^uil]|j[^aeious]|[^aeioun]x|[^aeioutnz]z|v[^aeiouyp]"
_PLACEHOLDER = (
    r"[xX]{6}|(?<![A-Za-z0-9])(?:xxx|XXX)|0{12}|\*{3}|\.{3}"
    r"|your|YOUR|Your|EXAMPLE|[Ee]xample|(?i:placeholder|redacted|change[-_]?(?:me|this|it))"
    r"|(?i:(?<![a-z0-9])(?:sample|dummy|fake|mock|replace|insert|here|todo)(?![a-z0-9]))"
)
_SLUG_PART = r"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|\d+|[a-z0-9]{1,8}|[A-Z0-9]{1,6}"
# Values that say where a secret is, or what it is like.
_REFERENCE = r"""(?x)
    \$[{(] | \{\{ | \#\{ | %\( | <%
  | (?: \{[\w.:!\[\]-]*\}? | <[A-Za-z][A-Za-z_ .-]*\d?>? | %[A-Z_]+%? | \$[A-Z_]+\d? ) $
  | \$(?:env:|2[aby]\$|argon2|[156y]\$) | (?:ENC|env|ref|vault|arn|file|sha\d+|SHA\d+)[:(\[+]
  | [a-z][a-z0-9+]{1,15}:// | [A-Za-z]:\\ | (?:~|\.\.?)/
  | [\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,6}$
  | \d{4}[-/]\d\d[-/]\d\d(?:$|T\d\d) | [v^~=<>]*\d+(?:\.[\dx]+)+(?:$|[-+:/]) | \d\d?:\d\d(?:$|:)
  | [A-Z]{2,8}-\d{1,5}(?:-\d+)?$ | \#\d+$ | \d+(?:-\d+|\+|%)$ | --?[a-z]+(?:-[a-z0-9]+)*(?:$|=)
  | [\w./-]+\.(?:com|net|org|io|cn|dev|local|internal|md|txt|json|ya?ml|toml|env|ini|conf|cfg|pem
      |key|p12|pfx|jks|kdbx|gpg|enc|py|[jt]sx?|go|rs|rb|java|sh|html|xml|csv|xlsx?|pdf)(?:$|[:/])
  | \^?\(\?[=!:] | \^?\[\w-\w | pk_(?:live|test)_ | sha\d+- | AAAA[BCE][23] | age1[a-z0-9]{50}
"""
# Algorithms, formats and quantities, which are what a sentence about passwords usually names.
_TECHNICAL = r"""(?xi) (?:^|[-_/+ ]) (?:
    (?: sha-?3?|md|argon|pbkdf|aes|rsa|base|utf|oauth|[hrep]s|ed|x|sm|tls|ssl|ipv|wpa|fido|pkcs
      | blake|chacha|curve|secp|iso|rfc|fips|nist|u?int|uuid|varchar|char|http|saml|ntlm|crc|v )
    [-#v]?\d{1,5} (?:id|[a-z]|[kr]1)?
  | 1password | 2fa | auth0 | k8s | i18n | e2e | keepassx?c? | bitwarden | lastpass
  | [bs]crypt\d{0,2}
  | \d+\+?-? (?: char(?:acter)?s?|digits?|bits?|bytes?|words?|letters?|days?|hours?|min(?:ute)?s?
      | sec(?:ond)?s?|weeks?|months?|years?|factor|ms|[kmg]b|[smhdwk] )
) (?:$|[-_/+( ])"""
_CODE = r"[$@&*:!]?([A-Za-z_][\w]*(?:-[a-z]+(?=\())?(?:(?:\.|\?\.|->|::)[A-Za-z_]\w*)*)($|[(\[<])"
# Defaults that every manual prints, and words that stand where a value would.
_NO_SECRET = r"""(?xi) .*(?:pass|pwd|secret|token|(?<![a-z])key|apikey|credential) | (?:
    pw|user(?:name)?|admin|root|guest|test(?:ing)?|demo|dev|local|default|foo|bar|baz|app|db|postgres
  | mysql|redis|mongo|rabbitmq|minioadmin|str(?:ing)?|text|value|true|false|yes|no|on|off|none|null
  | nil|undefined|empty|blank|unset|required|optional|hidden|masked|omitted|removed|unknown|tbd
  | (?:in)?valid|(?:in)?correct|wrong|expired|disabled|enabled|prompt|ask|auto|random|env ) $"""
_NAME_OF_SECRET = r"(?i)[-_](?:password|secret|token|key|creds)|^[a-zA-Z_]{4,}="
_SENTENCE = r"""(?xi) \b(?: an?|the|is|are|be|not|no|must|in|on|at|to|of|for|from|by|with|and|or|as
    |per|via|see|ask|only|never|too|same|that|this|every|each|it|we|you|enter|please )\b
  | ^[a-z]+(?:ed|ly|ing)\b"""


def is_placeholder(value: str) -> bool:
    """Whether the value is blanked out, or invites the reader to put in their own."""
    return pattern(_PLACEHOLDER).search(value) is not None


def is_name(value: str) -> bool:
    """Whether the value is words joined into a branch name, an id or an identifier."""
    parts = pattern(r"[-_./:]+").split(value.strip("-_./"))
    if len(parts) == 1:
        return len(pattern(r"[A-Z][a-z]{3}").findall(value)) > 1 and _word_share(value) > 0.9
    fits = all(pattern(_SLUG_PART).fullmatch(part) for part in parts)
    words = [part for part in parts if part.isalpha() and _is_word(part)]
    return fits and len(words) > 1 and len("".join(words)) * 3 > len(value)


def shape_of(value: str) -> Shape | None:
    """What sort of secret the value could be, or None if it cannot be one."""
    if len(value) < 4 or not value.isascii() or is_placeholder(value):
        return None
    if value.isdigit():
        return "number"
    if pattern(_REFERENCE).match(value):
        return None
    if " " in value:
        return _shape_of_words(value)
    generated = _shape_of_generated(value)
    if generated:
        return generated
    if _is_reference_or_term(value):
        return None
    return _shape_of_chosen(value)


def _shape_of_generated(value: str) -> Shape | None:
    if len(value) < 16 or not pattern(r"(?:[\w+/=.~:|-]|%[23][BDF])+").fullmatch(value):
        return None
    if pattern(_HEX).fullmatch(value):
        return "hex"
    if pattern(r"[A-Z0-9]{4,5}(?:-[A-Z0-9]{4,5}){3,}").fullmatch(value):
        return "random"
    if is_name(value) or _is_path(value) or _is_identifier(value) or len(set(value)) < 4:
        return None
    longest = max(pattern(r"[-_./:]").split(value), key=len)
    share = _word_share(longest if len(longest) >= 16 else value)
    # The more numbers break it up, the more of it may be words.
    numbers = len(pattern(r"\d+").findall(value))
    if share < (0.7, 0.8, 0.9)[min(numbers, 2)]:
        return "random"
    return None


def _is_reference_or_term(value: str) -> bool:
    """Whether the value is a path, a variable, code or a technical term."""
    if _is_path(value):
        return True
    if pattern(_TECHNICAL).search(value) and not _is_scrambled(value):
        return True
    if pattern(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*_[A-Z]+(?:_?\d)?").fullmatch(value):
        return True
    code = pattern(_CODE).match(value)
    if code is None or _is_scrambled(value):
        return False
    name, bracket = code.groups()
    if bracket or ("." in name and not name[-2:].isdigit()):
        return True
    return value != name and not pattern(r"\d.").search(name) and _word_share(name) > 0.7


def _shape_of_chosen(value: str) -> Shape | None:
    """The shape of something that a person may have made up."""
    if not pattern("[A-Za-z]").search(value) or pattern(r"[a-z-]{4,}#\d+").fullmatch(value):
        return None
    has_digit = pattern(r"\d").search(value) is not None
    has_symbol = pattern(r"[!@#$%^&*+?~]").search(value) is not None
    mixed_case = value not in (value.lower(), value.upper())
    if pattern(r"[0-9a-f]{7,}").fullmatch(value):
        return "simple"
    cluttered = has_digit and has_symbol and (mixed_case or _word_share(value) < 0.5)
    if len(value) >= 8 and (cluttered or _is_scrambled(value)):
        return "strong"
    if has_digit or pattern(r"\w[!@#$%^&*]+\w").search(value):
        if len(value) < 6 or pattern(_NAME_OF_SECRET).search(value):
            return None
        return "simple"
    return _shape_of_words(value)


def _shape_of_words(value: str) -> Shape | None:
    if pattern(_NO_SECRET).match(value) or not pattern(r"[\w !-]+").fullmatch(value):
        return None
    words = value.replace("-", " ").split()
    if len(words) == 1:
        return "word"
    if len(words) > 2 and not pattern(_SENTENCE).search(value):
        return "phrase"
    return None


def _is_path(value: str) -> bool:
    parts = pattern(r"[/\\]").split(value)
    wordy = list(filter(pattern(r"[a-z.]{3,}|[\w.-]+[-_.][a-z]{2,}").fullmatch, parts))
    return len(parts) > 1 and len(wordy) * 2 >= len(parts) and not _is_scrambled(parts[-1])


def _is_scrambled(value: str) -> bool:
    """Whether letter case and digits alternate as they do in no word or identifier."""
    if value in (value.lower(), value.upper()):
        return len(pattern(r"[A-Za-z]\d+[A-Za-z]").findall(value)) > 1 and "-" not in value
    switches = len(pattern(_SWITCH).findall(value))
    if switches < 2 or switches * 5 < len(value):
        return False
    return _word_share(value) < 0.6 and not _is_identifier(value)


def _is_identifier(value: str) -> bool:
    """Whether the value is a name such as `Ed25519PrivateKey`, too full of digits to be words."""
    words = pattern(r"[A-Z][a-z]{5}|Key|[a-z]{3}[._][a-z]{3}").findall(value)
    return any(map(_is_word, words)) and len(value) > 3.3 * len(pattern(_PIECE).findall(value))


def _word_share(value: str) -> float:
    """The share of the letters and digits that lie in pronounceable words."""
    pieces = pattern(_PIECE).findall(value)
    return sum(len(piece) for piece in pieces if _is_word(piece)) / (sum(map(len, pieces)) or 1)


def _is_word(piece: str) -> bool:
    return len(piece) > 2 and not pattern(_NOT_A_WORD).search(piece.lower())
