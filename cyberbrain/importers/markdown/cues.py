"""Finds the commands and file patterns that a rule names, so that they can call it up."""

from __future__ import annotations

import re
from itertools import takewhile

from cyberbrain.domain.broad_cues import is_broad_command

_MAX_CUES = 5
_MAX_WORDS = 4
_CODE_SPAN = re.compile(r"(?P<verb>(?:\brun(?:ning)?|运行|执行):? ?)?`(?P<code>[^`\n]+)`", re.I)
_SEPARATOR = re.compile(r"&&|\|\||[;|]")
_PREFIX = re.compile(r"^(?:\$ |sudo |[A-Z_]+=\S* )+")
_PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
_ARGUMENT = re.compile(r"-{0,2}[\w@][\w.:/@=+-]*")
_NOT_SHELL = re.compile(r" = |\w\(|=>|[{}] *$")
# Code in a rule is as often a name or a keyword. These are taken for commands with no other sign.
_TOOLS = frozenset(
    """
    aws bazel black bun bundle cargo cmake composer conda curl deno docker dotnet eslint gcloud gh
    gradle helm jest kubectl make mvn mypy npm npx pip pnpm poetry prettier pytest ruff terraform
    tox tsc uv vitest yarn
    """.split()  # noqa: SIM905
)
# Alone, these may be ordinary words.
_TOOLS_WITH_ARGUMENTS = frozenset(["git", "go", "just", "node", "python", "python3", "rm", "task"])
_PATH = re.compile(r"(?:\./)?(?P<path>[\w.*][\w.*{},-]*(?:/[\w.*{},-]+)*/?)", re.ASCII)
_EXTENSION = re.compile(r"\.(?:[a-z]{1,5}|\{[a-z,]+\})$")
# A bare name with a dot, such as `process.env`, is more often code, unless it ends like this.
_CONFIG_FILE = re.compile(r"\.env.*|.+\.(?:md|toml|ya?ml|json|lock|ini|cfg)")


def commands_named(text: str) -> list[str]:
    """Return the shell commands in a text's code spans, each cut before its first placeholder."""
    commands: list[str] = []
    for span in _CODE_SPAN.finditer(text):
        if not _NOT_SHELL.search(span["code"]):
            parts = _SEPARATOR.split(span["code"])
            commands += (_as_command(part, is_run=bool(span["verb"])) for part in parts)
    cues = [command for command in commands if command and not is_broad_command(command)]
    return list(dict.fromkeys(cues))[:_MAX_CUES]


def paths_named(text: str) -> list[str]:
    """Return the globs, folders and files in a text's code spans."""
    spans = (span["code"] for span in _CODE_SPAN.finditer(text) if not span["verb"])
    return list(dict.fromkeys(filter(None, map(_as_glob, spans))))[:_MAX_CUES]


def _as_command(code: str, *, is_run: bool) -> str:
    program, *rest = _PREFIX.sub("", code.strip()).split() or [""]
    if not _PROGRAM.fullmatch(program) or program == "cd":
        return ""
    arguments = list(takewhile(_ARGUMENT.fullmatch, rest))[: _MAX_WORDS - 1]
    if program in _TOOLS_WITH_ARGUMENTS:
        is_command = bool(arguments)
    else:
        has_flag = any(argument.startswith("-") for argument in arguments)
        is_command = program in _TOOLS or has_flag or is_run
    if not is_command:
        return ""
    return " ".join([program, *arguments])


def _as_glob(code: str) -> str:
    found = _PATH.fullmatch(code)
    if not found or ".." in code or not any(map(str.isalpha, code)):
        return ""
    path = found["path"]
    if path.endswith("/"):
        return f"{path}**"
    has_extension = _EXTENSION.search(path) is not None
    if "/" in path:
        is_file = has_extension or "*" in path
    else:
        is_file = (has_extension and "*" in path) or _CONFIG_FILE.fullmatch(path) is not None
    if not is_file:
        return ""
    return path
