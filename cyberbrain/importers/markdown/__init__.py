"""Turns Markdown and text files into items."""
