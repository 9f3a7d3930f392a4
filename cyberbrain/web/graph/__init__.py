"""The net of memories and tags."""
