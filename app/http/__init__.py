"""The HTTP server: thin routes on the Synthesizer, and the guards around them."""
