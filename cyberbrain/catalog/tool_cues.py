"""Finds the rows of the index that a tool call calls up, by a cue or by a mention in a sentence.

A hook runs this before every tool call, so it works on a bare connection and imports little.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cyberbrain.text import mentions
from cyberbrain.text.shell import Command, cue_matches, folders_entered, simple_commands

# Of a longer output, this much of the start and of the end is searched.
_OUTPUT_CHARACTERS = 100_000
_MAX_COMMANDS = 20
_MAX_ROWS = 500
# A command, error or address that more memories than this mention is too common to be a cue.
_MOST_MENTIONS = 3
# An error says more about the moment than a command, and a command more than a file.
_STRENGTHS = {"error": 3, "command": 2, "path": 1}
_ANY_OF = "IN (SELECT value FROM json_each(?))"

_Row = dict[str, Any]


class ToolCall(NamedTuple):
    """Shell lines, files read or edited, the output of failures, and addresses visited."""

    commands: Sequence[str] = ()
    paths: Sequence[str] = ()
    errors: Sequence[str] = ()
    addresses: Sequence[str] = ()

    def named_paths(self) -> list[str]:
        """Return its files, and the folders that its commands enter or the paths that they name."""
        from cyberbrain.text.globs import paths_in

        folders = [folder for line in self.commands for folder in folders_entered(line)]
        return [*self.paths, *folders, *paths_in("\n".join(map(_start_and_end, self.commands)))]


class CueMatch(NamedTuple):
    """The row `n` matches by `cue`, which is in one of its fields or mentioned in its sentence."""

    n: int
    kind: str
    cue: str
    is_mention: bool = False

    @property
    def why(self) -> str:
        if self.is_mention:
            return f"mentions {self.cue}"
        return f"{self.kind}: {self.cue}"

    @property
    def strength(self) -> float:
        """A sort key: a cue beats a mention, then the kind decides, and then the longer text."""
        rank = _STRENGTHS.get(self.kind, 0)
        if not self.is_mention:
            rank += len(_STRENGTHS) + 1
        return rank + len(self.cue) / (len(self.cue) + 20)


def cue_labels(row: _Row) -> set[tuple[str, str]]:
    """Return the labels under which `find_matches` looks for this row."""
    from cyberbrain.text.globs import literal_part

    labels = {("path", literal_part(glob)) for glob in row.get("paths", ())}
    for cue in row.get("commands", ()):
        labels |= {("command", command[0]) for command in simple_commands(cue)[:1]}
    labels |= {("error", _folded(cue)) for cue in row.get("errors", ())}
    if "errors" not in row:
        labels |= {("mentioned error", _folded(one)) for one in mentions.errors_in(row["summary"])}
        labels |= {("mentioned name", one) for one in mentions.names_in(row["summary"])}
    labels |= {("mentioned address", one) for one in mentions.addresses_in(row["summary"])}
    return labels


def find_matches(db: sqlite3.Connection, call: ToolCall, root: str) -> list[CueMatch]:
    """Return the strongest match of each active row, whatever its scope.

    `root` is the top folder of the project in which the call is made.
    """
    commands = [command for line in call.commands for command in simple_commands(line)]
    lines = _without_colours("\n".join(map(_start_and_end, call.errors)))
    output = _folded(lines)
    found = [
        *_by_path(db, call.paths, root),
        *_by_command(db, commands),
        *_by_error(db, output),
        *_by_mentioned_rule(db, lines),
        *_by_mentioned_command(db, commands, output),
        *_by_mentioned_address(
            db, "\n".join(map(_start_and_end, (*call.addresses, *call.commands)))
        ),
    ]
    found.sort(key=lambda match: match.strength)
    return list({match.n: match for match in found}.values())


def _keys_within(db: sqlite3.Connection, kind: str, text: str) -> list[str]:
    """Return the keys of one kind of label that are part of the text."""
    # One JSON array is fetched much faster than thousands of rows.
    query = "SELECT json_group_array(key) FROM labels WHERE kind = ?"
    (keys,) = db.execute(query, (kind,)).fetchone()
    return [key for key in dict.fromkeys(json.loads(keys)) if key in text]


def _by_path(db: sqlite3.Connection, paths: Sequence[str], root: str) -> Iterator[CueMatch]:
    if not paths:
        return
    for n, row in _rows(db, "path", _keys_within(db, "path", "\n".join(paths).lower())):
        from cyberbrain.text.globs import matching_glob

        globs = filter(None, (matching_glob(row["paths"], path, root) for path in paths))
        yield from (CueMatch(n, "path", glob) for glob in globs)


def _by_command(db: sqlite3.Connection, commands: list[Command]) -> Iterator[CueMatch]:
    for n, row in _rows(db, "command", {command[0] for command in commands}):
        cues = (cue for cue in row["commands"] if cue_matches(cue, commands))
        yield from (CueMatch(n, "command", cue) for cue in cues)


def _by_error(db: sqlite3.Connection, output: str) -> Iterator[CueMatch]:
    if not output:
        return
    for n, row in _rows(db, "error", _keys_within(db, "error", output)):
        yield from (CueMatch(n, "error", cue) for cue in row["errors"] if _folded(cue) in output)
    for key in _keys_within(db, "mentioned error", output):
        if re.search(rf"(?<![a-z0-9]){re.escape(key)}(?![a-z0-9])", output):
            rows = _rows(db, "mentioned error", [key])
            yield from _unless_common([CueMatch(n, "error", key, is_mention=True) for n, _ in rows])


def _by_mentioned_rule(db: sqlite3.Connection, output: str) -> Iterator[CueMatch]:
    if not output:
        return
    for name in sorted(mentions.rules_reported(output))[:_MAX_ROWS]:
        rows = _rows(db, "mentioned name", [name])
        yield from _unless_common([CueMatch(n, "error", name, is_mention=True) for n, _ in rows])


def _by_mentioned_address(db: sqlite3.Connection, text: str) -> Iterator[CueMatch]:
    if "." not in text and ":" not in text:
        return
    for address in mentions.addresses_in(text)[:_MAX_COMMANDS]:
        # A memory about a host, or about a path on it, bears on everything below that.
        parts = address.split("/")
        for key in ("/".join(parts[:length]) for length in range(1, len(parts) + 1)):
            rows = _rows(db, "mentioned address", [key])
            yield from _unless_common(
                [CueMatch(n, "address", key, is_mention=True) for n, _ in rows]
            )


def _by_mentioned_command(
    db: sqlite3.Connection, commands: list[Command], output: str
) -> Iterator[CueMatch]:
    """Match the commands that sentences write out. With a status in common, the start will do."""
    statuses = mentions.statuses_in(output) if output else set()
    for command in [command for command in commands if len(command) > 1][:_MAX_COMMANDS]:
        start = " ".join(command[:2])
        found = []
        for n, row in _rows_with_words(db, start):
            sentence = row["summary"]
            written = mentions.commands_starting(command[0], command[1], sentence)
            if start in sentence and statuses & mentions.statuses_in(sentence):
                status = min(statuses & mentions.statuses_in(sentence))
                found.append(CueMatch(n, "error", f"{start} and {status}", is_mention=True))
            elif "commands" not in row:
                cues = [cue for cue in written if " " in cue and cue_matches(cue, [command])]
                found += (CueMatch(n, "command", cue, is_mention=True) for cue in cues[:1])
        yield from _unless_common(found)


def _unless_common(matches: list[CueMatch]) -> list[CueMatch]:
    if len(matches) > _MOST_MENTIONS:
        return []
    return matches


def _rows(db: sqlite3.Connection, kind: str, keys: Iterable[str]) -> list[tuple[int, _Row]]:
    labelled = f"SELECT n FROM labels WHERE kind = ? AND key {_ANY_OF}"
    found = db.execute(
        f"SELECT n, line FROM rows WHERE n IN ({labelled})", (kind, json.dumps(list(keys)))
    )
    return [(n, json.loads(line)) for n, line in found]


def _rows_with_words(db: sqlite3.Connection, phrase: str) -> list[tuple[int, _Row]]:
    """Return the rows that have the phrase as it is, by way of its search terms."""
    from cyberbrain.text.terms import terms

    if not phrase.isascii():
        return []
    wanted = terms(phrase)
    if not wanted:
        return []
    found = db.execute(
        "SELECT n, line FROM rows WHERE n IN (SELECT rowid FROM search WHERE search MATCH ?) "
        "AND instr(line, ?) LIMIT ?",
        (" ".join(f'"{term}"' for term in wanted), phrase, _MAX_ROWS),
    )
    return [(n, json.loads(line)) for n, line in found]


def _folded(text: str) -> str:
    """Remove differences of letter case, colour codes and line wrapping."""
    return " ".join(_without_colours(text).casefold().split())


def _without_colours(text: str) -> str:
    if "\x1b" not in text:
        return text
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def _start_and_end(text: str) -> str:
    if len(text) <= 2 * _OUTPUT_CHARACTERS:
        return text
    return f"{text[:_OUTPUT_CHARACTERS]}\n{text[-_OUTPUT_CHARACTERS:]}"
