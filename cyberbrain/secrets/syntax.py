"""Secrets known by the syntax around them: key blocks, URLs, headers and command lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cyberbrain.secrets.patterns import RuleMatch, pattern
from cyberbrain.secrets.shapes import is_name, is_placeholder, shape_of


def _is_real(value: str) -> bool:
    return not is_placeholder(value) and not is_name(value)


def _is_literal(value: str) -> bool:
    return shape_of(value) is not None


def _is_password(value: str) -> bool:
    """Whether the value looks like a password. A word or number may be the next argument."""
    return shape_of(value) not in (None, "word", "phrase", "number")


def _is_generated(value: str) -> bool:
    return shape_of(value) in ("hex", "random")


def _is_mixed_random(value: str) -> bool:
    return value not in (value.lower(), value.upper()) and shape_of(value) == "random"


def _is_basic_login(value: str) -> bool:
    from binascii import a2b_base64

    try:
        login = a2b_base64(value + "==").decode()
    except ValueError:
        return _is_generated(value) or shape_of(value) == "strong"
    return _is_literal(login.partition(":")[2])


_ARGUMENT = r"""["']?(?P<value>[!#-&(-_a-~]{4,256})(?<![.,;)])"""
# The rest of one command, up to a flag.
_THEN = r"\b(?:[^\n|;&]|(?<=\\)\n){0,160}? "
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/(?:\w{1,24}/){1,3}+"
    r"|discord(?:app)?\.com/api/webhooks/\d{1,24}/|/open-apis/bot/(?:v2/)?hook/"
    r"|hooks\.zapier\.com/hooks/catch/|webhook\.office\.com/webhookb2/|/webhook/send\?key=)"
    r"(?P<value>[\w@/-]{12,})"
)
_PRIVATE_KEY = (
    r"(?:BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-*+|Private-Lines: \d{1,3})"
    r"""(?:\s{1,40}[A-Z][\w-]{1,20}: [^\n]{0,100}+){0,4}+[\s"'+>#,]{0,60}+"""
    r"(?P<value>[\w+/=][\w+/=-]{15,}+(?:[\s>]{1,40}+(?:[\w+/=-]{16,}+|[\w+/=]++(?=\s+-----)))*+)"
)

# Rule; cues, one of which the lower-cased text must hold; pattern; test of its `value` group.
# A repeat is unbounded only where the match then succeeds, so that no stretch is read twice.
_RULES: tuple[tuple[str, str, str, Callable[[str], bool]], ...] = (
    ("private-key", "private", _PRIVATE_KEY, lambda body: _is_real(body[:40])),
    (
        "jwt",
        "eyj",
        r"(?<![\w-])(?P<value>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,})",
        lambda token: not is_placeholder(token),
    ),
    ("webhook-url", "hook", _WEBHOOK, _is_real),
    (
        "url-password",
        "://",
        r"""://[^\s:/"'`]{0,64}:(?!\d{2,5}[/?,])(?P<value>[!#-&(-_a-~]{3,256}?)"""
        r"""@(?=[\w.\[\]${}<>-]{1,253}+(?![\w!#%^&*+=-]{0,32}@))""",
        _is_literal,
    ),
    ("url-token", "://", r"://(?P<value>[\w-]{20,256}+)(?::[\w-]{0,20})?@", _is_generated),
    ("url-password", "@tcp(", r"\w:(?P<value>[!#-&(-9;-~]{4,64})@tcp\(", _is_literal),
    (
        "url-password",
        "sqlplus jdbc:oracle expdp impdp",
        r"(?:sqlplus|thin:|expdp|impdp)[^\n/]{1,60}\w/(?P<value>[!-.0-~]{4,64})@",
        _is_literal,
    ),
    ("basic-auth", "basic", r"(?i:basic) (?P<value>[\w+/-]{12,}=*)", _is_basic_login),
    (
        "command-password",
        "mysql mariadb",
        rf"(?:mysql|mariadb)[a-z-]{{0,10}}{_THEN}-p{_ARGUMENT}",
        _is_literal,
    ),
    (
        "command-password",
        "curl wget http smbclient",
        rf"(?:curl|wget|https?(?= )|smbclient){_THEN}(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?"
        rf"""["']?[^\s:%]{{0,64}}[:%]{_ARGUMENT}""",
        _is_literal,
    ),
    (
        "command-password",
        "curl",
        r"""(?:-u|--user) ["']?(?P<value>[\w-]{20,256}):""",
        _is_mixed_random,
    ),
    ("command-password", "sshpass", rf"sshpass -p ?{_ARGUMENT}", _is_literal),
    (
        "command-password",
        "-cli",
        rf"(?:redis|valkey)-cli{_THEN}(?:-a|AUTH|auth) {_ARGUMENT}",
        _is_literal,
    ),
    (
        "command-password",
        "login mongo mosquitto influx cqlsh",
        rf"(?:login|mongo[a-z]{{0,8}}|mosquitto_[ps]ub|influx|cqlsh){_THEN}-[pP] {_ARGUMENT}",
        _is_password,
    ),
    (
        "command-password",
        "sqlcmd ipmitool zip 7z rar",
        rf"\b(?:sqlcmd|ipmitool|(?:un)?zip|7z|(?:un)?rar){_THEN}(?:-P ?|-p){_ARGUMENT}",
        _is_password,
    ),
    ("command-password", "ldap", rf"ldap[a-z]{{3,8}}{_THEN}-w ?{_ARGUMENT}", _is_literal),
    (
        "command-password",
        "htpasswd",
        rf"htpasswd -[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}}(?: \S{{1,80}}){{1,2}} {_ARGUMENT}",
        _is_password,
    ),
    (
        "command-password",
        "echo",
        rf"""echo (?:-n )?(?:["']?\w{{1,32}}:)?{_ARGUMENT}["']? ?\| ?"""
        r"(?:sudo -S|(?:sudo )?(?:ch)?passwd|[^\n|]{0,120}--(?:password-stdin|with-token))",
        _is_literal,
    ),
    (
        "sql-password",
        "identified",
        rf"(?i:identified (?:with \w{{1,40}} )?by) (?=['\"]|\S{{0,30}}\d){_ARGUMENT}",
        _is_literal,
    ),
    (
        "login-call",
        "auth login credential",
        r"""(?i:auth|login|credentials?) ?=? ?\((["'])[^\n"']{1,64}\1, ?\1"""
        r"""(?P<value>[^\n"']{4,128})\1""",
        _is_password,
    ),
    ("command-password", "-securestring", rf"-SecureString (?:-String )?{_ARGUMENT}", _is_password),
    ("command-password", " login ", rf"[a-z] login {_ARGUMENT}", _is_generated),
    ("url-token", "appid= ak=", r"[?&](?:appid|ak)=(?P<value>\w{32}+)(?!\w)", _is_generated),
    (
        "typed-password",
        "prompt asks sudo",
        rf"(?:prompt|asks|sudo)[^\n.]{{0,60}}? (?:type|enter)(?: in)? {_ARGUMENT}",
        lambda value: shape_of(value) == "strong",
    ),
    ("command-password", "/user:", rf"/user:\S{{1,64}} {_ARGUMENT}", _is_password),
    ("pgpass-line", ":5432:", rf":5432:[\w*-]{{1,63}}:[\w*-]{{1,63}}:{_ARGUMENT}", _is_literal),
)

_START = r"(?<![\w-])"
_LONG_RUN = r"[A-Za-z0-9]{20}|Q~|\d:[\w-]{32}|\.[\w-]{27}"
# Tokens with no fixed prefix. All hold a long unbroken run, which is their cue.
_TOKEN_RULES: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("telegram-bot-token", r"(?<!\d)\d{8,10}:(?P<value>AA[\w-]{30,}|[\w-]{35}(?![\w-]))", _is_real),
    (
        "discord-bot-token",
        rf"{_START}(?P<value>[MNO][\w-]{{22,27}}\.[\w-]{{6}}\.[\w-]{{27,}})",
        _is_real,
    ),
    ("azure-client-secret", r"(?P<value>[\w~.-]{3}\dQ~[\w~.-]{30,})", _is_real),
    ("azure-key", rf"{_START}(?P<value>[A-Za-z0-9]{{52}}JQQJ99[A-Za-z0-9]{{20,}})", _is_real),
    ("terraform-token", r"\.atlasv1\.(?P<value>[\w=-]{40,})", _is_real),
    ("firebase-server-key", r":(?P<value>APA91b[\w-]{100,})", _is_real),
    ("mailchimp-key", rf"{_START}(?P<value>[0-9a-f]{{32}}-us\d\d?)\b", _is_real),
    ("zhipu-key", rf"{_START}(?P<value>[0-9a-f]{{32}}\.[A-Za-z0-9]{{16}})\b", _is_real),
    (
        "prefixed-token",
        rf"{_START}(?!pk_|cs_)(?:[A-Za-z0-9]{{1,16}}[_-]){{0,2}}"
        r"(?:sk|pat|live|secret|token|tok|api|apikey)[_-](?P<value>[A-Za-z0-9]{24,})",
        _is_generated,
    ),
    (
        # Ids and integrity hashes have this form too, but ids are shorter or are part of a URL.
        "prefixed-token",
        r"(?<![\w/+.-])(?!pk_|cs_|phc_|sha\d|h1)[a-z][a-z0-9]{1,11}(?:[_-][a-z0-9]{1,8})?[_-]"
        r"(?P<value>[A-Za-z0-9]{32,})",
        _is_mixed_random,
    ),
)
_CUES = frozenset(cue for _, cues, _, _ in _RULES for cue in cues.split())


def find_in_syntax(text: str, lowered: str) -> Iterator[RuleMatch]:
    """Secrets in the places that a format or a command keeps for them."""
    present = {cue for cue in _CUES if cue in lowered}
    if present:
        for rule, cues, source, accepts in _RULES:
            if not present.isdisjoint(cues.split()):
                yield from _matches(rule, source, accepts, text)


def find_unprefixed_tokens(text: str, suspects: str) -> Iterator[RuleMatch]:
    """Tokens known by their layout, and those of providers that are not listed."""
    if pattern(_LONG_RUN).search(suspects):
        for rule, source, accepts in _TOKEN_RULES:
            yield from _matches(rule, source, accepts, text)


def _matches(
    rule: str, source: str, accepts: Callable[[str], bool], text: str
) -> Iterator[RuleMatch]:
    for match in pattern(source).finditer(text):
        if accepts(match["value"]):
            yield RuleMatch(rule, *match.span("value"))
