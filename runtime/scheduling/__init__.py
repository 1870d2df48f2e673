"""Who has the cores and the memory, and when."""
