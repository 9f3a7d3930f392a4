"""Where things are in a repository of format 1."""

from __future__ import annotations

FORMAT = 1
INBOX_BRANCH = "cyberbrain/inbox"

PROTOCOL = "BRAIN.md"
CATALOG_PAGE = "CATALOG.md"
POLICY = "brain.yaml"
MEMORIES = "memories/"
CATALOG = "catalog/"
DECISIONS = "decisions/"
CANDIDATES = "candidates/"

# GitHub lists no more than this many files of a folder.
MAX_FOLDER_FILES = 1000


def is_memory(path: str) -> bool:
    """Whether the path is a memory's. Hidden ones, such as Obsidian's `.trash`, are not."""
    return (
        path.startswith(MEMORIES)
        and path.lower().endswith((".md", ".markdown"))
        and "/." not in path
    )


def is_shard(path: str) -> bool:
    name = path.removeprefix(CATALOG).removesuffix(".jsonl")
    return len(name) == 2 and not name.strip("0123456789abcdef") and path == shard_path(name)


def bucket(memory_id: str) -> str:
    """Two hex digits that spread ids evenly."""
    import hashlib

    return hashlib.sha256(memory_id.encode()).hexdigest()[:2]


def memory_path(kind: str, memory_id: str, *, crowded: bool) -> str:
    """Where a new memory goes. If its kind's folder is `crowded`, that is a subfolder."""
    if crowded:
        return f"{MEMORIES}{kind}/{bucket(memory_id)}/{memory_id}.md"
    return f"{MEMORIES}{kind}/{memory_id}.md"


def shard_path(shard: str) -> str:
    return f"{CATALOG}{shard}.jsonl"


def decision_path(cid: str) -> str:
    return f"{DECISIONS}{cid[:2]}/{cid}.md"


def candidate_path(cid: str, *, extended: bool = False) -> str:
    """Where a candidate waits. Release 0.1 does not list the name that an `extended` one has."""
    if extended:
        return f"{CANDIDATES}{cid[:2]}/{cid}.extended.md"
    return f"{CANDIDATES}{cid[:2]}/{cid}.md"


def stem(path: str) -> str:
    """The file's name without its folder or extension."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name
