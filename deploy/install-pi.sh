#!/bin/bash
# Install or upgrade CosyVoice Lite as a service on 64-bit Raspberry Pi OS (Bookworm or later), from this checkout:
#
#     sudo deploy/install-pi.sh [EXTRAS]
#
# EXTRAS is "kokoro" by default; try "kokoro,ja". Models, voices and settings survive an upgrade.
set -euo pipefail
umask 022

name=cosyvoice-lite
extras=${1:-kokoro}
project=$(cd "$(dirname "$0")/.." && pwd)
root=${DESTDIR:-} # to install under another root
venv=$root/opt/$name
state=$root/var/lib/$name
command=$root/usr/local/bin/$name

fail() {
    echo "error: $*" >&2
    exit 1
}

[ "$(id -u)" = 0 ] || fail "Run this with sudo."
# uname says aarch64 on 32-bit Raspberry Pi OS too, which boots a 64-bit kernel.
case $(dpkg --print-architecture) in
arm64 | amd64) ;;
*) fail "This system is 32-bit, and onnxruntime needs a 64-bit one. Install Raspberry Pi OS (64-bit)." ;;
esac
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "Python 3.11 or later is needed. Install Raspberry Pi OS Bookworm or later."

if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    apt-get install -y --no-install-recommends python3-venv
fi
id "$name" >/dev/null 2>&1 || useradd --system --user-group --home-dir "$state" --shell /usr/sbin/nologin "$name"

# Built from a copy, so that root leaves no files in the checkout. pip fetches everything before it changes
# anything, so a failed download leaves the installed version working.
source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
(cd "$project" && cp -r app export runtime webui pyproject.toml README.md LICENSE NOTICE "$source")
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --no-cache-dir --only-binary :all: "${source}[$extras]"

install -d -m 700 -o "$name" -g "$name" "$state"
key=
if [ ! -e "$state/settings.toml" ]; then
    key=$(python3 -c 'import secrets; print(secrets.token_urlsafe(24))')
    cat >"$source/settings.toml" <<SETTINGS
format = 1
host = "0.0.0.0"
api_key = "$key"
# For Home Assistant. Wyoming has no authentication: anyone on the network can use this port.
# wyoming = 10200
SETTINGS
    install -m 600 -o "$name" -g "$name" "$source/settings.toml" "$state/settings.toml"
fi

install -D -m 755 "$project/deploy/command.sh" "$command"
install -D -m 644 "$project/deploy/$name.service" "$root/etc/systemd/system/$name.service"
systemctl daemon-reload
systemctl enable "$name"
systemctl restart "$name"

echo "CosyVoice Lite is starting at http://$(hostname).local:8000"
[ -z "$key" ] || echo "Its API key is $key"
echo "Settings: $state/settings.toml. Log: journalctl -fu $name. If something is wrong: $name doctor"
