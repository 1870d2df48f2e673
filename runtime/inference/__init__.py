"""What the families share for running networks."""
