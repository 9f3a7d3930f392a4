"""Dreams fade, fuse and flag memories; `learn` draws new ones from a run's report."""
