"""Finds the words that announce a secret, in prose or as part of an identifier."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from cyberbrain.secrets.patterns import pattern

# `key` is for words that only sometimes mean a secret; `token` for those that usually do.
# `login` may lead up to a name and a password; `account` stands just before them, or a token.
Kind = Literal["password", "pin", "token", "key", "login", "account", "phrase"]

_WORDS: dict[Kind, str] = {
    "password": """password passwd passphrase passwort pswd pwd psk pass pw contraseña senha
        пароль 密码 密碼 口令 パスワード 비밀번호""",
    "pin": "pin passcode cvv cvc 安全码 解锁码 门禁码 combination",
    "token": """secret token apikey bearer authorization 密钥 秘钥 密鑰 金鑰 私钥 令牌 凭证 凭据
        授权码 访问码 激活码 恢复码""",
    "key": """key auth cookie session sessid sig signature sk pat hmac seed totp license licence
        code""",
    "login": "login logon account user ssh wifi wi-fi unlock 账户 用户名 登录",
    "account": "credential cred 账密 帐密 账号 帐号 测试号",
    "phrase": "mnemonic phrase 助记词",
}
_KIND_OF: dict[str, Kind] = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_KIND_OF |= {"log in": "login", "sign in": "login", "logs in": "login", "mot de passe": "password"}
_ASCII_WORDS = [word for word in _KIND_OF if word.isascii()]
_ENDINGS = ("s", "name", "id")
# These are also the ends of ordinary words (bypass, monkey, task), so they must start a word.
_SHORT = frozenset("pass pw pin key auth sig sk pat seed code user cred phrase".split())  # noqa: SIM905
_JOINED = r"(?:require|store|key|ssh|db|master|api|app|access|secret|priv|private|auth|sub|send)$"
_CREDENTIAL_KEY = r"""(?x) (?: api|access|secret|private|priv|app|auth|master|account|signing|client
    |encryption|license|licence|subscription|admin|service|role|shared|server|consumer|deploy|stream
    |recovery|backup|webhook|product|activation|merchant|mch|aes|hmac|jwt|v3 ) [-_ ]? $"""
_NOT_SECRET = r"""(?x) (?: public|publishable|cache|primary|foreign|partition|idempotency|dedup
    |object|project|issue|routing|lookup|unique|page|next|continuation|pagination|cursor|design
    |(?<![a-z])(?:pub|site|sort|shard|row|s3|redis|host|gpg|pgp|kms|max|min|eos|bos|pad)
    |公开|缓存|分页 ) [-_ ]? $"""


class Label(NamedTuple):
    """A word that announces a secret, at `text[start:end]`."""

    kind: Kind
    start: int
    end: int


def find_labels(text: str, lowered: str) -> Iterator[Label]:
    """Labels in order. `lowered` is the text in lower case."""
    vocabulary = _ASCII_WORDS if lowered.isascii() else _KIND_OF
    present = filter(lowered.__contains__, vocabulary)
    places = [(start, word) for word in present for start in _starts(word, lowered)]
    reached = 0
    for start, word in sorted(places, key=lambda place: (place[0], -len(place[1]))):
        end = start + len(word)
        end += next((len(tail) for tail in _ENDINGS if lowered.startswith(tail, end)), 0)
        if start < reached or not _ends_word(text, end) or _is_in_address(text, start, end):
            continue
        kind = _kind_at(text, word, start, before=lowered[max(0, start - 16) : start])
        if kind:
            reached = end
            yield Label(kind, start, end)


def _starts(word: str, lowered: str) -> Iterator[int]:
    start = lowered.find(word)
    while start >= 0:
        yield start
        start = lowered.find(word, start + 1)


def _ends_word(text: str, end: int) -> bool:
    last = text[end - 1]
    following = text[end : end + 1]
    if not (last + following).isascii() or not following.isalpha():
        return True
    return last.islower() and following.isupper()


def _is_in_address(text: str, start: int, end: int) -> bool:
    """Whether the word is just a part of a URL or a cloud resource's name, not a parameter."""
    is_segment = text[start - 1 : start] in ("/", ":") or text.startswith("/", end)
    if not is_segment or text.startswith(("=", ": "), end):
        return False
    address = text[max(0, start - 120) : start].rpartition(" ")[2]
    is_resource = "arn:" in address or "projects/" in address
    return ("://" in address and address.isascii()) or is_resource


def _kind_at(text: str, word: str, start: int, before: str) -> Kind | None:
    kind = _KIND_OF[word]
    if word in _SHORT and "a" <= before[-1:] <= "z":
        starts_hump = text[start].isupper() and text[start - 1].islower()
        if not starts_hump and not pattern(_JOINED).search(before):
            return None
    if word == "auth" and before.endswith("basic "):
        return "login"
    if word == "code":
        return _kind_of_code(before)
    if word == "phrase" and not before.endswith(("seed ", "seed_", "recovery ", "backup ")):
        return None
    if kind in ("key", "token") and pattern(_NOT_SECRET).search(before):
        return None
    if word == "key" and before.endswith(("wifi ", "wi-fi ", "wpa ", "wpa2 ", "network ")):
        return "password"
    if word == "key" and pattern(_CREDENTIAL_KEY).search(before):
        return "token"
    return kind


def _kind_of_code(before: str) -> Kind | None:
    unlocks = r"(?:recovery|backup|access|security|door|gate|alarm|unlock|safe|pin|2fa|mfa)[-_ ]?$"
    if pattern(unlocks).search(before):
        return "pin"
    return None
