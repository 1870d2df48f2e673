#!/bin/sh
# /usr/local/bin/cosyvoice-lite: the command line as the service's user, on the service's models and data.
name=cosyvoice-lite
state=/var/lib/$name
# Passed by name, so that a token shows in no list of processes.
kept=HF_ENDPOINT,HF_TOKEN,HF_HUB_OFFLINE,MODELSCOPE_ENDPOINT,SSL_CERT_FILE
kept=$kept,HTTPS_PROXY,HTTP_PROXY,ALL_PROXY,NO_PROXY,https_proxy,http_proxy,all_proxy,no_proxy

if ! sudo -u $name test -x "$PWD"; then
    echo "note: the user $name cannot enter $PWD. Give files by full paths that it can use, such as in /tmp." >&2
    cd /
fi
exec sudo -u $name --preserve-env=$kept \
    env COSYVOICE_LITE_DATA=$state COSYVOICE_LITE_MODELS=$state/models /opt/$name/bin/$name "$@"
