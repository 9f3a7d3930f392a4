"""Finds the cheapest chain of steps to a goal."""
