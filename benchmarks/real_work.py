"""Recall and noise of the installed hook on real prompts and tool calls.

Each is a conversation of its own.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.data import brain_with, read_lines, without

_COMMAND = str(Path(sys.executable).with_name("cyberbrain"))
_CUE_FIELDS = ("commands", "errors", "paths")
_SERVED_LINE = re.compile(r"^[- ] .* \(([\w:-]+)(?:; has more)?\)$", re.MULTILINE)


def run(data: Path) -> dict[str, float]:
    figures = {}
    for folder in sorted(path.parent for path in data.glob("*/prompts.jsonl")):
        memories = read_lines(folder / "memories.jsonl")
        prompts = read_lines(folder / "prompts.jsonl")
        events = [prompt_event(prompt) for prompt in prompts]
        variants = {"": memories, ", triggers removed": without(memories, "triggers")}
        for name, variant in variants.items():
            measured = measure(variant, events, prompts)
            figures |= {f"{key}, {folder.name}{name}": value for key, value in measured.items()}
    for file in sorted(data.glob("*/actions.jsonl")):
        memories = read_lines(file.with_name("memories.jsonl"))
        actions = read_lines(file)
        events = [tool_event(action) for action in actions]
        variants = {"": memories, ", cues removed": without(memories, *_CUE_FIELDS)}
        for name, variant in variants.items():
            measured = measure(variant, events, actions)
            figures |= {f"{key}, tool calls{name}": value for key, value in measured.items()}
    return figures


def prompt_event(prompt: dict[str, Any]) -> dict[str, Any]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt["prompt"]}


def tool_event(action: dict[str, Any]) -> dict[str, Any]:
    """Return the action as Claude Code reports it."""
    if action["moment"] == "edit":
        call = {"tool_name": "Edit", "tool_input": {"file_path": action["path"]}}
    else:
        call = {"tool_name": "Bash", "tool_input": {"command": action.get("command", "")}}
    if action["moment"] == "error":
        return {"hook_event_name": "PostToolUseFailure", **call, "error": action["error"]}
    return {"hook_event_name": "PreToolUse", **call}


def measure(
    memories: list[dict[str, Any]], events: list[dict[str, Any]], labels: list[dict[str, Any]]
) -> dict[str, float]:
    """Send each event to the hook of a brain with these memories, and score what it serves."""
    with brain_with(memories) as brain, ThreadPoolExecutor(os.cpu_count()) as pool:
        texts = list(pool.map(lambda event: _injected(brain.home.data, event), events))
    served = [set(_SERVED_LINE.findall(text)) for text in texts]
    recall, noise = recall_and_noise(served, labels)
    return {"recall": recall, "noise lines an event": noise}


def recall_and_noise(
    served: Iterable[set[str]], labels: list[dict[str, Any]]
) -> tuple[float, float]:
    """Return the share of all relevant labels served, and the other lines served for each event."""
    found = 0
    noise = 0
    for ids, label in zip(served, labels, strict=True):
        found += len(ids.intersection(label["relevant"]))
        noise += len(ids.difference(label["relevant"], label.get("acceptable", ())))
    return found / sum(len(label["relevant"]) for label in labels), noise / len(labels)


def _injected(home: Path, event: dict[str, Any]) -> str:
    command = [_COMMAND, "hook", "claude-code", "--home", str(home)]
    event = event | {"session_id": os.urandom(8).hex()}
    done = subprocess.run(
        command, input=json.dumps(event).encode(), capture_output=True, check=True
    )
    if not done.stdout:
        return ""
    return str(json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"])
