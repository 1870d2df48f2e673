#!/bin/bash
# Run the real Windows wheels under Wine: tests/support/windows.py says what is tried. Wine is not Windows.
#
#     tests/wine.sh [SCRATCH]
#
# Needs x86-64 Debian with wine, wine64, binutils-mingw-w64-x86-64 and micromamba, and the project installed
# with [dev] in $PYTHON. It writes only in SCRATCH; name one to keep the downloads for the next run.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-$project/.venv/bin/python}
if [ $# -gt 0 ]; then
    mkdir -p "$1"
    scratch=$(cd "$1" && pwd)
else
    scratch=$(mktemp -d)
    trap 'wineserver -w; rm -rf "$scratch"' EXIT
fi
# numpy needs Microsoft's own C runtime, which comes with Python. Wine's WMI stalls `platform`.
export ORT_DISABLE_TELEMETRY=1 WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n;wbemprox=d"
site=$scratch/python/Lib/site-packages

echo "== Python and wheels for Windows"
[ -d "$WINEPREFIX" ] || WINEDLLOVERRIDES='' winecfg -v win10
if [ ! -d "$site/onnxruntime" ]; then
    micromamba create -q -y -p "$scratch/python" --platform win-64 -c conda-forge python=3.11
    # Unlike pip, uv takes the dependencies that the other system needs.
    "$python" -m uv pip install -q --python-platform windows --python-version 3.11 --only-binary :all: \
        --target "$site" -r "$project/pyproject.toml" --extra kokoro
fi
# Libraries in Rust want a DLL that Wine 8 lacks, for a function that it has under another name.
printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
x86_64-w64-mingw32-ld --shared -e 0 "$scratch/random.def" -o "$scratch/python/bcryptprimitives.dll"
rm -rf "$scratch/source" "$scratch/work" "$site"/cosyvoice_lite*
mkdir "$scratch/source"
(cd "$project" && cp -r app export runtime webui pyproject.toml README.md LICENSE NOTICE "$scratch/source")
"$python" -m pip install -q --no-deps --no-compile --target "$site" "$scratch/source" 2>/dev/null

PYTHONPATH=$project/tests "$python" -m support.windows "$scratch/work" wine "$scratch/python/python.exe" "$project/app.py"
