"""Reading published checkpoints as data, without torch."""
