"""What runs on each event of a host."""
