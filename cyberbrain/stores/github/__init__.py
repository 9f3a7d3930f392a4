"""A brain in a private GitHub repository, reached through the API with no clone.

Importing this package, and asking for a head, needs only the standard library.
"""

from cyberbrain.stores.github.store import GitHubStore

__all__ = ["GitHubStore"]
