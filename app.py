"""`python app.py` is the `cosyvoice-lite` command."""

import sys

try:
    from cosyvoice_lite.app.cli import main
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install it first: pip install -r requirements-cpu.txt")

if __name__ == "__main__":
    sys.exit(main())
