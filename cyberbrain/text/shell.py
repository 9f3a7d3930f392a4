"""Splits a shell line into its simple commands, and matches command cues against them.

`shlex` would drop the quotes, and quoted text must not count. It also fails on a broken line.
"""

from __future__ import annotations

import re
from itertools import pairwise

_MAX_CHARACTERS = 20_000
_HERE_DOCUMENT = r"""(?<!<)<<-?[ \t]*\\?['"]?(\w+)['"]?([^\n]*)\n(?:.*?^[ \t]*\1\b|.*)"""
# A quote that is never closed runs to the end.
_WORD = r"""(?:[^\s;&|()`<>'"\\]+|\\.?|'[^']*'?|"(?:[^"\\]+|\\.?)*+"?)++"""
_TOKEN = rf"\#[^\n]*|(?:\d*[<>]+&?|&>+)[ \t]*(?:{_WORD})?|(?P<end>[;&|()`\n])|(?P<word>{_WORD})"
# Words that may stand before the program: keywords, and programs that only run another.
_PREFIXES = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_PREFIXES |= {"sudo", "env", "time", "nohup", "exec", "nice", "timeout"}
# The options of those that take a value, as in `sudo -u postgres`.
_PREFIX_OPTIONS = {"-u", "-g", "-C", "--user", "--group"}
# As in `timeout 60` or `nice -n 10`.
_PREFIX_NUMBER = r"[\d.]+[smhd]?"
# What comes before the folder that a command works in.
_ENTERS_FOLDER = {"cd", "pushd", "-C", "--cwd", "--dir", "--directory", "--prefix"}

Command = list[str]


def simple_commands(line: str) -> list[Command]:
    """Return each command of a list or pipeline as its program and its unquoted words."""
    line = line.replace("\r\n", "\n").replace("\\\n", " ")
    if "<<" in line:
        line = re.sub(_HERE_DOCUMENT, r"\2", line, flags=re.DOTALL | re.MULTILINE)
    groups: list[list[str]] = [[]]
    for token in re.finditer(_TOKEN, line[:_MAX_CHARACTERS], re.DOTALL):
        if token["end"]:
            groups.append([])
        elif token["word"]:
            groups[-1].append(token["word"])
    commands = map(_without_prefixes, groups)
    return [_normalised(words) for words in commands if words]


def folders_entered(line: str) -> list[str]:
    """Return the folders that a line works in, as by `cd web` or `git -C web`."""
    pairs = (pair for command in simple_commands(line) for pair in pairwise(command))
    return [folder for before, folder in pairs if before in _ENTERS_FOLDER]


def cue_matches(cue: str, commands: list[Command]) -> bool:
    """Whether some command has the cue's program, and its other words in order."""
    wanted = simple_commands(cue)
    return bool(wanted) and all(
        any(_contains(command, part) for command in commands) for part in wanted
    )


def _contains(command: Command, cue: Command) -> bool:
    remaining = iter(command[1:])
    return command[0] == cue[0] and all(word in remaining for word in cue[1:])


def _without_prefixes(words: list[str]) -> list[str]:
    start = 0
    while start < len(words):
        word = words[start]
        if word in _PREFIX_OPTIONS:
            start += 2
        elif _is_prefix(word) or (start and re.fullmatch(_PREFIX_NUMBER, word)):
            start += 1
        else:
            break
    return words[start:]


def _is_prefix(word: str) -> bool:
    name, equals, _ = word.partition("=")
    is_assignment = bool(equals) and name.isidentifier()
    return word in _PREFIXES or word.startswith("-") or is_assignment


def _normalised(words: list[str]) -> Command:
    """Reduce the program to its name, drop quoted words, and read `--a=b` as `--a b`."""
    program = words[0].strip("'\"").replace("\\", "/").rpartition("/")[2]
    command = [program.lower().removesuffix(".exe")]
    for word in words[1:]:
        parts = [word]
        if word.startswith("-"):
            parts = word.split("=", 1)
        command += (part for part in parts if part and "'" not in part and '"' not in part)
    return command
