"""The read path: which memories a task gets, and why."""
