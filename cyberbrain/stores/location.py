"""Tells which store a location names."""

import os
import re
import zlib
from pathlib import Path
from typing import Literal, NamedTuple, Self

from cyberbrain.errors import InputError
from cyberbrain.home import Home
from cyberbrain.stores.base import Store

_REPOSITORY = r"([\w.-]+/[\w.-]+?)(?:\.git)?/?"
_LOCAL_STAND_IN = r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?/?"


class Location(NamedTuple):
    """A brain's address in canonical form: `github:OWNER/REPO`, a Git URL or an absolute path.

    An Enterprise server that `is_paired` may be sent the token in GH_TOKEN or GITHUB_TOKEN.
    """

    kind: Literal["embedded", "github", "git"]
    address: str
    api_url: str | None = None
    assume_private: bool = False
    is_paired: bool = False

    @classmethod
    def parse(cls, text: str, *, api_url: str | None = None, assume_private: bool = False) -> Self:
        text = text.strip()
        if not text or text.startswith("-") or not text.isprintable():
            raise InputError("That is not a location. Give github:OWNER/REPO, a Git URL or a path.")
        if text.startswith("file://"):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            text = url2pathname(urlsplit(text).path)
        # As in Git, a colon before any slash makes a URL, unless it follows a drive letter.
        scheme, colon, _ = text.partition(":")
        if not colon or len(scheme) < 2 or "/" in scheme or "\\" in scheme:
            if text.startswith("github.com/"):
                return cls.parse(f"https://{text}", api_url=api_url)
            is_owner_and_name = text.count("/") == 1 and re.fullmatch(r"[\w-]+/[\w-]+", text)
            if is_owner_and_name and not Path(text).parent.exists():
                raise InputError(f"Write github:{text} for a repository, or ./{text} for a folder.")
            return cls("embedded", os.path.normpath(Path(text).expanduser().absolute()))
        if re.match(r"https?://[^/]*:[^/]*@|https?://[^/@]{20,}@", text):
            raise InputError(
                "The location holds a credential, which would be saved. Leave it out, and let "
                "Git's credential helper supply it."
            )
        api_url = _api_for(text, api_url)
        repository = _github_repository(text, api_url)
        if repository:
            return cls("github", f"github:{repository}", api_url)
        return cls("git", text, assume_private=assume_private)

    def is_same(self, other: Self) -> bool:
        if self.kind == other.kind == "embedded":
            return os.path.realpath(self.address) == os.path.realpath(other.address)
        is_same_server = _web_host(self.api_url) == _web_host(other.api_url)
        return is_same_server and self._identity.rstrip("/") == other._identity.rstrip("/")

    @property
    def _identity(self) -> str:
        """The address to compare by. GitHub ignores letter case in names."""
        return self.address.lower() if self.kind == "github" else self.address

    @property
    def key(self) -> str:
        """The name of this brain's local folders."""
        identity = os.fsencode(f"{self._identity}\n{self.api_url}")
        return f"{self.kind}-{zlib.crc32(identity):08x}{zlib.crc32(identity[::-1]):08x}"

    def open(self, home: Home) -> Store:
        """Make the store, importing only the code that it needs."""
        state = home.cache / self.key
        if self.kind == "github":
            from cyberbrain.stores.github import GitHubStore

            return GitHubStore(self.address, state, api_url=self.api_url, is_paired=self.is_paired)
        if self.kind == "git":
            from cyberbrain.stores.git import GitStore

            return GitStore(self.address, state, assume_private=self.assume_private)
        from cyberbrain.stores.embedded import EmbeddedStore

        return EmbeddedStore(Path(self.address))


def _api_for(text: str, saved: str | None) -> str | None:
    """Choose the API's address. A github.com URL is never paired with an Enterprise server."""
    forced = os.environ.get("CYBERBRAIN_GITHUB_API")
    api_url = forced or saved
    if text.startswith("github:") or not _github_repository(text, None):
        return api_url
    if _web_host(api_url) == "github.com" or re.fullmatch(_LOCAL_STAND_IN, forced or ""):
        return api_url
    if forced:
        raise InputError(
            f"{text} is on github.com, but CYBERBRAIN_GITHUB_API names another server. Unset it, "
            "or write github:OWNER/REPO for a repository on that server."
        )
    return None


def _web_host(api_url: str | None) -> str:
    match = re.match(r"https?://(?:api\.)?([^/]+)", api_url or "")
    return match[1].lower() if match else "github.com"


def _github_repository(text: str, api_url: str | None) -> str | None:
    if text.startswith("github:"):
        match = re.fullmatch(_REPOSITORY, text.removeprefix("github:"), re.ASCII)
        if match:
            return match[1]
        raise InputError(f"{text!r} does not name a repository. Write it as github:OWNER/REPO.")
    hosts = ("github.com", "www.github.com", _web_host(api_url))
    match = re.fullmatch(
        rf"(?:https?://|git@|ssh://git@)([^/:]+(?::\d+)?)[/:]{_REPOSITORY}(?:/tree/.*)?",
        text,
        re.ASCII,
    )
    if match and match[1].lower() in hosts:
        return match[2]
    return None
