"""A person who edits the repository with plain Git."""

import tempfile
from pathlib import Path

from tests.support.tools import git


def push_by_hand(repository, files, message="Edit by hand"):
    """Clone, write `files` (text or bytes; None deletes), push, and return the commit."""
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "clone", "--quiet", repository, ".")
        for name, content in files.items():
            file = Path(folder, name)
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        git(folder, "-c", "core.autocrlf=false", "add", "--all")
        git(folder, "commit", "--quiet", "--message", message)
        git(folder, "push", "--quiet")
        return git(folder, "rev-parse", "HEAD")
