"""Memories, candidates, decisions and the policy, and how each is written as a file."""
