"""The generated files of a commit: the shards in `catalog/`, and `CATALOG.md`."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import quote

from cyberbrain.catalog.index import Index
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.stores.base import blob_sha
from cyberbrain.text.display import one_line, plural, shorten

_PAGE_BYTES = 16_000
_SHORTEST_LINE = 40
_TOP_TAGS = 60
_ESCAPES = str.maketrans({"<": "&lt;", **{mark: f"\\{mark}" for mark in "\\[]|"}})
_HOW_TO_SEARCH = """## Finding the rest

Each line of `catalog/*.jsonl` describes one memory. Search those files for words of your task
(`grep -ih staging catalog/*.jsonl`), then open the `path` of the few lines that matter. Pass
over a line whose `status` is set, or whose `agents` or `projects` leave you out.
"""


def outdated_files(index: Index) -> dict[str, bytes | None]:
    """Return the generated files that differ from the index. None means one to delete."""
    wanted = {
        repo_paths.shard_path(shard): index.shard_text(shard) for shard in index.touched_shards()
    }
    wanted[repo_paths.CATALOG_PAGE] = catalog_page(index).encode()
    outdated: dict[str, bytes | None] = {}
    for path, data in wanted.items():
        if data and index.blob(path) != blob_sha(data):
            outdated[path] = data
        elif not data and index.blob(path):
            outdated[path] = None
    return outdated


def catalog_page(index: Index) -> str:
    """Render `CATALOG.md`: every active memory, or if they are too many, the way to find them."""
    count = index.size()[0]
    title = _title(count)
    if count * _SHORTEST_LINE < _PAGE_BYTES:
        page = title + "".join(map(_line, index.memories()))
        if len(page.encode()) <= _PAGE_BYTES:
            return page.rstrip() + "\n"
    always = sorted((entry.memory for entry in index.labelled("always")), key=lambda m: m.id)
    tags = (f"{_text(shorten(tag, 40))} ({n}), " for tag, n in index.top_tags(_TOP_TAGS).items())
    listed = _while_they_fit(map(_line, always), 11_000)
    left_out = len(always) - len(listed)
    if left_out:
        listed.append(f'- {left_out} more: search `catalog/` for `"always":true`.\n')
    sections = {"Always on": "".join(listed), "Top tags": "".join(_while_they_fit(tags, 3000))}
    parts = [
        f"## {name}\n\n{text.rstrip(', ').rstrip()}\n\n" for name, text in sections.items() if text
    ]
    return title + "".join(parts) + _HOW_TO_SEARCH


def empty_catalog_page() -> str:
    return _title(0).rstrip() + "\n"


def _title(count: int) -> str:
    return (
        f"# Catalog\n\n{plural(count, 'memory')}. CyberBrain generates this page, so edit the "
        "memories instead. Agents: read `BRAIN.md` first.\n\n"
    )


def _while_they_fit(lines: Iterable[str], room: int) -> list[str]:
    kept = []
    for line in lines:
        room -= len(line.encode())
        if room < 0:
            break
        kept.append(line)
    return kept


def _line(memory: Memory) -> str:
    notes: list[str] = [memory.kind]
    if memory.always:
        notes.append("always")
    if memory.is_scoped:
        notes.append(f"only {memory.scope}")
    if memory.expires:
        notes.append(f"until {memory.expires}")
    link = f"[{memory.id}]({quote(memory.path)})"
    return f"- {link} ({_text('; '.join(notes))}): {_text(headed_summary(memory))}\n"


def _text(text: str) -> str:
    return one_line(text).translate(_ESCAPES)
