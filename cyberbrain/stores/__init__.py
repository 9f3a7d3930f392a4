"""Where a brain is kept. A store deals in bytes and commits, and knows nothing of memories."""
