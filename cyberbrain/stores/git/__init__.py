"""A brain on any Git host, reached over SSH or HTTPS with the user's own credentials."""

from cyberbrain.stores.git.store import GitStore

__all__ = ["GitStore"]
