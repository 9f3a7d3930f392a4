"""Coding agents as hosts: wiring them to the brain, and answering their hooks."""
