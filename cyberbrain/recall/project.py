"""Tells which project a folder belongs to, from Git's own files and without running Git."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

_REMOTE = re.compile(r'^\s*\[remote "([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)', re.MULTILINE)
_URL = re.compile(r"(?:[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:\\]{2,}):)(.+)")


def find_project(folder: str | os.PathLike[str] | None = None) -> str | None:
    """`host/owner/name` from the Git remote, else the repository's folder name, else None.

    The answer is the same in every subfolder and worktree.
    """
    with suppress(OSError, ValueError):
        if root := find_root(folder):
            git_dir = _common_dir(root / ".git")
            return _remote_of(git_dir) or (git_dir.parent if git_dir.name == ".git" else root).name
    return None


def find_root(folder: str | os.PathLike[str] | None = None) -> Path | None:
    """The top of the checkout that holds the folder, by default the working one."""
    start = Path(folder or Path.cwd()).absolute()
    return next((root for root in (start, *start.parents) if (root / ".git").exists()), None)


def canonical_project(text: str) -> str:
    """A project as a person may give it (a name, a glob, a URL, or a folder), as a name."""
    text = text.strip()
    if text in (".", "..") or text.startswith(("./", "../")) or Path(text).is_absolute():
        return find_project(Path(text).resolve()) or Path(text).resolve().name
    if url := _URL.fullmatch(text):
        text = f"{url[1] or url[2]}/{url[3].lstrip('/')}"
    return text.rstrip("/").removesuffix(".git")


def without_host(project: str) -> str:
    """The name to store in a memory, since SSH aliases give one host several names."""
    return project.partition("/")[2] if project.count("/") > 1 else project


def _common_dir(dot_git: Path) -> Path:
    if dot_git.is_dir():
        return dot_git
    git_dir = dot_git.parent / dot_git.read_text("utf-8").removeprefix("gitdir:").strip()
    with suppress(FileNotFoundError):
        git_dir /= (git_dir / "commondir").read_text("utf-8").strip()
    return git_dir.resolve()


def _remote_of(git_dir: Path) -> str | None:
    try:
        remotes = dict(_REMOTE.findall((git_dir / "config").read_text("utf-8", "replace")))
    except OSError:
        return None
    url = (remotes.get("origin") or next(iter(remotes.values()), "")).strip()
    if _URL.fullmatch(url):
        return canonical_project(url)
    return re.split(r"[/\\]", url.removesuffix(".git").rstrip("/\\"))[-1] or None
