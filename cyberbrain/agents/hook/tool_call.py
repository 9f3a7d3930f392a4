"""Reads a tool call, and whether it failed, from any host's input."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from cyberbrain.agents.hook.fields import text_in, tool_arguments, working_folder
from cyberbrain.catalog.tool_cues import ToolCall

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_ADDRESS_KEYS = ("url", "urls", "uri")
_RESULT_KEYS = ("tool_response", "toolResult", "tool_output")
_FAILURE_KEYS = ("isError", "error", "exit_code", "exitCode")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
_EXIT_CODE = r"(?i)\bexit(?:ed with)? code:? (-?\d{1,10})"
_TAIL = 100_000


def is_tool_event(fields: dict[str, Any]) -> bool:
    return "tool_name" in fields or "toolName" in fields or "command" in fields


def read_tool_call(fields: dict[str, Any]) -> ToolCall:
    """Return the call's command, files and addresses, and its output if it failed."""
    tool = text_in(fields, "tool_name", "toolName")
    if "cyberbrain" in tool:
        return ToolCall()  # Its arguments are about memories, and its results are memories.
    arguments = tool_arguments(fields)
    command = command_line(fields)
    patch = text_in(arguments, "patchText", "patch", "input") or command
    paths = []
    if patch.lstrip().startswith("*** Begin Patch"):
        command = ""
    if "*** Begin Patch" in patch:
        paths += re.findall(_PATCHED_FILE, patch)
    if "pattern" not in arguments:  # A search names where it looks, and reads no one file.
        paths += (path for key in _PATH_KEYS for path in _texts(arguments.get(key)))
    paths = [os.path.normpath(working_folder(fields) / path) for path in paths]
    addresses = [text for key in _ADDRESS_KEYS for text in _texts(arguments.get(key))]
    if "fetch" in tool and not addresses:  # Gemini's takes a prompt that has the addresses.
        addresses += _texts(arguments.get("prompt"))
    gives_content = not command and bool(paths or addresses or "pattern" in arguments)
    errors = list(_texts(_failure(fields, gives_content=gives_content)))
    return ToolCall(list(_texts(command)), paths, errors, addresses)


def command_line(fields: dict[str, Any]) -> str:
    """Return the call's shell line. It may come as arguments, such as `bash -lc LINE`."""
    arguments = tool_arguments(fields)
    command = arguments.get("command")
    if not isinstance(command, list):
        return text_in(arguments, "command", "cmd")
    words = list(_texts(command))
    is_for_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_for_shell else " ".join(words)


def _failure(fields: dict[str, Any], *, gives_content: bool) -> str:
    """Return the output of a call that failed or may have, and nothing for any other.

    With `gives_content`, the output is a file's or a page's, so an exit code in it is only text.
    """
    result = next((fields[key] for key in _RESULT_KEYS if fields.get(key)), None)
    output = "\n".join([*_texts(fields.get("error")), *_texts(result)])
    if not output or fields.get("is_interrupt"):
        return ""
    if fields.get("error") or _is_marked_as_failed(result):
        return output
    if gives_content:
        return ""
    codes = re.findall(_EXIT_CODE, output[-_TAIL:])
    if codes:
        has_failed = int(codes[-1]) != 0
    else:
        # Codex gives a command's output alone, so any may be a failure's.
        has_failed = isinstance(result, str) and bool(command_line(fields))
    return output if has_failed else ""


def _is_marked_as_failed(result: object) -> bool:
    if not isinstance(result, dict):
        return False
    return result.get("resultType") == "failure" or any(map(result.get, _FAILURE_KEYS))


def _texts(value: object) -> Iterator[str]:
    """Yield each text in a JSON value that is not empty."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str) and value:
        yield value.encode(errors="replace").decode()  # JSON allows half of a surrogate pair.
