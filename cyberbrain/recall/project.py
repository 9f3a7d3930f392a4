"""Tells which project a folder belongs to, from Git's own files and without running Git."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

_REMOTE = r'(?m)^\s*\[remote "([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)'
_URL = r"(?:[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:\\]{2,}):)(.+)"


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


def top_folder(folder: Path) -> Path:
    """The top of the checkout that holds the folder, or outside any, the folder itself."""
    return find_root(folder) or folder


def other_names(root: Path) -> dict[str, str]:
    """Return the names that a checkout's project may have had, each with the reason to think so."""
    names = {root.name: "that is this folder's name"}
    with suppress(OSError, ValueError):
        git_dir = _common_dir(root / ".git")
        names |= {
            name: f"that is the remote `{remote}`" for remote, name in _remotes(git_dir).items()
        }
        with (git_dir / "logs" / "HEAD").open(encoding="utf-8") as reflog:
            url = reflog.readline().partition("\tclone: from ")[2].strip()
        if url:
            names.setdefault(_project_of(url), "this checkout was cloned from there")
    return names


def canonical_project(text: str) -> str:
    """A project as a person may give it (a name, a glob, a URL, or a folder), as a name."""
    text = text.strip()
    if text in (".", "..") or text.startswith(("./", "../")) or Path(text).is_absolute():
        return find_project(Path(text).resolve()) or Path(text).resolve().name
    url = re.fullmatch(_URL, text)
    if url:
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
    remotes = _remotes(git_dir)
    return remotes.get("origin") or next(iter(remotes.values()), None) or None


def _remotes(git_dir: Path) -> dict[str, str]:
    """Return the project that each remote names."""
    try:
        urls = re.findall(_REMOTE, (git_dir / "config").read_text("utf-8", "replace"))
    except OSError:
        return {}
    return {remote: _project_of(url.strip()) for remote, url in urls}


def _project_of(url: str) -> str:
    if re.fullmatch(_URL, url):
        return canonical_project(url)
    return re.split(r"[/\\]", url.removesuffix(".git").rstrip("/\\"))[-1]
