"""One memory for all your AI agents, in a private Git repository that you own."""

__version__ = "0.1.0"
