"""The ways in: command line, HTTP, OpenAI, Wyoming and gRPC. Each is thin on the Synthesizer."""

import os

# By default numpy's threads spin for a tenth of a second after each product, on a core that a model wants.
# OpenBLAS reads this, a power of two in cycles, when numpy is imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
