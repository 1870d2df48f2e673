#!/bin/bash
# Run the real aarch64 wheels on an emulated Cortex-A72, the Raspberry Pi 4's core: the tiny INT8 parity cases
# on a model exported here, and one Piper sentence. It shows that they are right, not how fast they are.
#
#     tests/arm.sh [SCRATCH]
#
# Needs x86-64 Debian with qemu-user, and the project installed with [espeak] in $PYTHON. It needs no root, and
# writes only in SCRATCH; name one to keep the downloads for the next run.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
export ORT_DISABLE_TELEMETRY=1
python=${PYTHON:-$project/.venv/bin/python}
voice=en_US-ljspeech-medium
if [ $# -gt 0 ]; then
    mkdir -p "$1"
    scratch=$(cd "$1" && pwd)
else
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
fi
root=$scratch/root
for tool in qemu-aarch64 apt-get dpkg-deb; do
    command -v "$tool" >/dev/null || { echo "$tool is missing. On Debian: apt-get install qemu-user" >&2; exit 1; }
done

unpack_python() {
    local state=$scratch/apt
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    local apt=(apt-get -qq -y -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update || true # another vendor's source may fail; the next line fails if Debian's did
    "${apt[@]}" install --download-only --no-install-recommends python3 libstdc++6
    mkdir -p "$root/usr/lib"
    ln -sfn usr/lib "$root/lib"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
    done
    # The loader's link may be absolute, and qemu would follow it out of the folder.
    ln -sf aarch64-linux-gnu/ld-linux-aarch64.so.1 "$root/usr/lib/ld-linux-aarch64.so.1"
    touch "$root/unpacked"
}

# onnxruntime reads /proc/cpuinfo, and crashes on an x86 one. qemu looks for every file under $root first.
describe_cores() {
    mkdir -p "$root/proc"
    for core in $(seq 0 $(($(nproc --all) - 1))); do
        printf '%s\t: %s\n' processor "$core" Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
            "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd08 "CPU revision" 3
        echo
    done >"$root/proc/cpuinfo"
}

install_wheels() {
    local version glibc platforms=(--platform manylinux2014_aarch64)
    read -r version glibc < <("${arm[@]}" -c \
        'import platform, sys; print("3.%d" % sys.version_info.minor, platform.libc_ver()[1][2:])')
    for minor in $(seq 17 "$glibc"); do platforms+=(--platform "manylinux_2_${minor}_aarch64"); done
    rm -rf "$scratch/site" "$scratch/source"
    mkdir "$scratch/source"
    (cd "$project" && cp -r app export runtime webui pyproject.toml README.md LICENSE NOTICE "$scratch/source")
    "$python" -m pip install --quiet --no-compile --target "$scratch/site" --only-binary :all: \
        --python-version "$version" "${platforms[@]}" "$scratch/source[espeak]"
}

arm=(qemu-aarch64 -cpu cortex-a72 -L "$root" -E "PYTHONPATH=$scratch/site" "$root/usr/bin/python3" -s)
arm_cli=("${arm[@]}" "$scratch/site/bin/cosyvoice-lite")
cli=("$python" "$project/app.py")
export COSYVOICE_LITE_MODELS=$scratch/models COSYVOICE_LITE_DATA=$scratch/data COSYVOICE_LITE_CACHE_DISK_MB=0

echo "== Python and wheels for arm64"
[ -e "$root/unpacked" ] || unpack_python
describe_cores
install_wheels
"${arm[@]}" -c 'import platform, onnxruntime
assert platform.machine() == "aarch64"
print(platform.machine(), "Python", platform.python_version(), "onnxruntime", onnxruntime.__version__)'

echo "== One Piper sentence"
[ -d "$scratch/models/$voice" ] || "${cli[@]}" models add "$voice"
sentence=(say "The quick brown fox jumps over the lazy dog." --voice "$voice" --seed 1 --offline)
"${cli[@]}" "${sentence[@]}" -o "$scratch/x86.wav"
"${arm_cli[@]}" "${sentence[@]}" -o "$scratch/arm.wav"
"$python" - "$scratch/x86.wav" "$scratch/arm.wav" <<'PYTHON'
import sys
import numpy as np
import soundfile

(x86, rate), (arm, _) = map(soundfile.read, sys.argv[1:])
assert len(x86) == len(arm) > rate and x86.std() > 0.01, "the sentence is silent, or differs in length"
decibels = 10 * np.log10(np.sum(x86**2) / (np.sum((x86 - arm) ** 2) + 1e-12))
print(f"{len(arm) / rate:.2f} s of audio, which agrees with x86's to {decibels:.0f} dB (at least 40)")
sys.exit(int(decibels < 40))
PYTHON

echo "== Tiny INT8 parity, exported on $(uname -m)"
"$python" "$project/tests/support/standin.py" tiny "$scratch/checkpoint"
"${cli[@]}" export "$scratch/checkpoint" -o "$scratch/tiny" --precision int8 --offline
"$python" "$project/tests/support/parity.py" "$project/tests/data/recordings/tiny" --precision int8 \
    -- "${arm_cli[@]}" trace "$scratch/tiny"
echo "== Passed"
