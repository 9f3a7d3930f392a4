"""What runs once: wiring hosts to the brain, and unwiring them."""
