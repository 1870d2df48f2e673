"""`python run.py` installs CosyVoice Lite into .venv, once, and then is `python app.py`. On any system."""

import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("CosyVoice Lite needs Python 3.11 or later.")

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = Path(sysconfig.get_path("scripts", "venv", {"base": str(VENV)}))
PYTHON, STAMP = SCRIPTS / "python", VENV / ".run"
LISTS = ("pyproject.toml", "requirements-cpu.txt")


def main() -> int:
    if not STAMP.exists() or any((ROOT / name).stat().st_mtime > STAMP.stat().st_mtime for name in LISTS):
        make = [] if any(SCRIPTS.glob("pip*")) else [[sys.executable, "-m", "venv", str(VENV)]]
        for command in (*make, [str(PYTHON), "-m", "pip", "install", "-r", LISTS[1]]):
            if status := subprocess.call(command, cwd=ROOT):
                return status
        STAMP.touch()
    with subprocess.Popen([PYTHON, ROOT / "app.py", *sys.argv[1:]]) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which stops cleanly
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    return server.returncode


if __name__ == "__main__":
    sys.exit(main())
