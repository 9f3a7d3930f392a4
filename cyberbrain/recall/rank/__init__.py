"""Finds the memories that match a task, and scores them."""
