"""One reader a transcript format. Each yields only what a human typed."""
