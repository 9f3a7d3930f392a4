import base64
import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.secret_rules import fill
from cyberbrain.errors import SecretError
from cyberbrain.secrets import find_secrets, mask_secrets, refuse_secrets
from cyberbrain.secrets.scanner import Secret


def templates(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("# ")]


def make(template, seed=0):
    return fill(template, random.Random(seed))


def forms(template):
    """The text as written, inside a Markdown file with Windows line ends, and inside JSON."""
    text = make(template)
    return [text, f"# Notes\n\n{text}\n".replace("\n", "\r\n"), json.dumps({"body": text})]


TOKEN = make("ghp_{alnum:36}")
PASSWORD = make("{password}")


def test_secrets_of_every_kind_are_found():
    texts = [text for template in templates("secrets.txt") for text in forms(template)]
    assert [text for text in texts if not find_secrets(text)] == []


def test_look_alikes_pass():
    texts = [text for template in templates("harmless.txt") for text in forms(template)]
    assert [text for text in texts if find_secrets(text)] == []


def test_masking_leaves_nothing_to_refuse():
    masked = [mask_secrets(text) for line in templates("secrets.txt") for text in forms(line)]
    assert [text for text in masked if find_secrets(text)] == []


@pytest.mark.parametrize(
    "template", ["The password is {password}.", "密码是{password}", "sk-{hex:32}"]
)
def test_the_luck_of_the_draw_hardly_matters(template):
    assert sum(not find_secrets(make(template, seed)) for seed in range(500)) <= 2


def test_a_finding_gives_the_rule_line_and_place():
    text = f"first\nsecond {TOKEN}, third"
    assert find_secrets(text) == [Secret("github-token", 2, 13, 13 + len(TOKEN))]


def test_two_rules_on_one_value_make_one_finding():
    assert [found.rule for found in find_secrets(f"token: {TOKEN}")] == ["github-token"]


def test_the_refusal_names_the_place_and_a_safe_wording_but_not_the_value():
    with pytest.raises(SecretError) as refusal:
        refuse_secrets(f"Notes\npassword: {PASSWORD}", f"{TOKEN}.md")
    message = str(refusal.value)
    assert "[redacted].md (rule password, line 2)" in message
    assert "team vault" in message
    assert PASSWORD not in message
    assert find_secrets(message) == []


@pytest.mark.parametrize("marker", ["gitleaks:allow", "pragma: allowlist secret", "example only"])
def test_no_marker_lets_a_secret_through(marker):
    with pytest.raises(SecretError):
        refuse_secrets(f"{TOKEN}  # {marker}", "the body")


@pytest.mark.parametrize(
    "disguised",
    [
        f"{TOKEN[:2]}\u200b{TOKEN[2:20]}\u00ad{TOKEN[20:]}",
        f"{TOKEN[:9]}\0{TOKEN[9:]}",
        "".join(chr(ord(char) + 0xFEE0) for char in TOKEN),
        "".join(f"\\u{ord(char):04x}" for char in TOKEN),
    ],
    ids=["invisible", "nul", "full-width", "escaped"],
)
def test_a_disguised_token_is_masked_exactly(disguised):
    assert mask_secrets(f"İ\u200d\\n用{disguised}。") == "İ\u200d\\n用[redacted]。"


@pytest.mark.parametrize(
    ("template", "masked"),
    [
        ("密码是{password}，别外传", "密码是[redacted]，别外传"),
        ('{"password": "{password}", "a": 1}', '{"password": "[redacted]", "a": 1}'),
        ("redis://u:{alnum:6}@{alnum:6}@db:6379", "redis://u:[redacted]@db:6379"),
        ("Password={password};Server=db", "Password=[redacted];Server=db"),
        ("token={alnum:900} end", "token=[redacted] end"),
        (
            "I changed the password from {password} to {password}.",
            "I changed the password from [redacted] to [redacted].",
        ),
        (
            "-----BEGIN PRIVATE KEY-----\n{b64:64}\n{b64:64}\n{b64:6}==\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\n[redacted]\n-----END PRIVATE KEY-----",
        ),
    ],
)
def test_masking_takes_the_whole_value_and_no_more(template, masked):
    assert mask_secrets(make(template)) == masked


def test_a_secret_is_found_at_the_end_of_a_long_text():
    [finding] = find_secrets("Nothing to see here.\n" * 20_000 + TOKEN)
    assert finding.line == 20_001


FRAGMENTS = [
    "password",
    "密码",
    "key",
    "login",
    ": ",
    "=",
    "|",
    "-",
    "\n",
    '"',
    "\\",
    "\\u200b",
    "İ",
]


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from([*FRAGMENTS, "\ud800", TOKEN, PASSWORD]) | st.text(max_size=4)))
def test_findings_lie_in_order_within_any_text(pieces):
    text = "".join(pieces)
    edges = [edge for found in find_secrets(text) for edge in (found.start, found.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert TOKEN not in mask_secrets(text)


def test_an_embedded_picture_is_no_secret_and_hides_none():
    picture = base64.b64encode(random.Random(0).randbytes(300_000)).decode()
    note = f"![plan](data:image/png;base64,{picture})"
    assert find_secrets(note) == []
    assert mask_secrets(f"{note} {TOKEN}") == f"{note} [redacted]"
