"""One repository of the fake GitHub: a real bare repository, and its switches."""

import hashlib
import os
import subprocess
import time
import zlib

from tests.support.tools import git

FOLDER = "040000"


def git_environment(**variables):
    kept = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return {**kept, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **variables}


class FakeRepository:
    """Set the attributes freely. `path` is the bare repository, for real Git to inspect."""

    def __init__(self, path, number, name, default_branch):
        self.path, self.id, self.name = path, number, name
        self.old_names = []
        self.visibility = "private"
        self.archived = False
        self.writable = True  # False: the token has Contents read only.
        self.protected = set()  # Branch names.
        self.tree_limit = 28_000  # A recursive listing with more entries is truncated.
        self.lag = 0  # After each ref write, so many reads of that ref give its old value.
        self.stale = {}  # By branch: the values that the next reads give.
        self.rulesets = False  # True: an organisation's rules forbid direct commits.
        self.setting_up = []  # The statuses that the next writes get, as a new repository's do.
        self._reader = None
        path.mkdir(parents=True)
        self.git("init", "--bare", "--quiet", "--template=", f"--initial-branch={default_branch}")
        self.git("config", "http.receivepack", "true")

    def git(self, *arguments, stdin=None):
        return git(self.path, *arguments, stdin=stdin)

    def rename(self, name):
        self.old_names.append(self.name)
        self.name = name

    @property
    def default_branch(self):
        return (self.path / "HEAD").read_text("utf-8").strip().removeprefix("ref: refs/heads/")

    @property
    def is_empty(self):
        return not self.head() and not self.git("for-each-ref", "--count=1")

    def head(self, branch=None):
        return self.find(f"refs/heads/{branch or self.default_branch}", "commit")[0]

    def move(self, branch, sha):
        """Point a branch anywhere, as a forced push does."""
        self.git("update-ref", f"refs/heads/{branch or self.default_branch}", sha)

    def push(self, files, message="Edit by hand", branch=None):
        """Commit `files` (text, bytes, or None to delete) as another person would."""
        parent = self.head(branch)
        changes = {}
        for path, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            changes[path] = None if data is None else ("100644", self.store("blob", data))
        tree = self.edit_tree(parent and self.find(f"{parent}^{{tree}}", "tree")[0], changes)
        sha = self.make_commit(tree, [parent] if parent else [], message)
        self.move(branch, sha)
        return sha

    def find(self, name, kind):
        """The SHA and bytes of an object of that kind, or two Nones."""
        self._reader = self._reader or subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self.path,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=git_environment(),
        )
        self._reader.stdin.write(f"{name}\n".encode())
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().decode().split()
        if not header[-1].isdigit():
            return None, None
        data = self._reader.stdout.read(int(header[2]) + 1)[:-1]
        return (header[0], data) if header[1] == kind else (None, None)

    def store(self, kind, data):
        raw = b"%b %d\0%b" % (kind.encode(), len(data), data)
        sha = hashlib.sha1(raw).hexdigest()
        file = self.path / "objects" / sha[:2] / sha[2:]
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(zlib.compress(raw, 1))
        return sha

    def entries(self, tree, *options):
        """Mode, type, SHA, size and path of each entry."""
        for line in self.git("ls-tree", "-z", "-l", *options, tree).split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            yield *facts.split(), path

    def edit_tree(self, base, changes):
        """Apply `{path: (mode, sha) or None}`. Deleting a missing path raises KeyError."""
        entries, data = {}, self.find(base, "tree")[1] if base else b""
        while data:
            label, _, data = data.partition(b"\0")
            mode, _, name = label.decode().partition(" ")
            entries[name], data = (mode.zfill(6), data[:20].hex()), data[20:]
        folders = {}
        for path, entry in changes.items():
            name, slash, rest = path.partition("/")
            if slash:
                folders.setdefault(name, {})[rest] = entry
            elif entry:
                entries[name] = entry
            else:
                del entries[name]
        for name, inner in folders.items():
            mode, sha = entries.pop(name, (None, None))
            sha = self.edit_tree(sha if mode == FOLDER else None, inner)
            if self.find(sha, "tree")[1]:
                entries[name] = (FOLDER, sha)
        order = sorted(entries, key=lambda n: (n + "/" * (entries[n][0] == FOLDER)).encode())
        rows = (
            f"{entries[n][0].lstrip('0')} {n}\0".encode() + bytes.fromhex(entries[n][1])
            for n in order
        )
        return self.store("tree", b"".join(rows))

    def make_commit(self, tree, parents, message):
        person = f"Test <test@example.com> {int(time.time())} +0000"
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"author {person}", f"committer {person}", "", message]
        return self.store("commit", "\n".join(lines).encode())

    def ancestry(self, commit, *paths):
        return self.git("--literal-pathspecs", "rev-list", commit, "--", *paths).split()

    def close(self):
        if self._reader:
            self._reader.communicate()
