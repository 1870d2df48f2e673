"""Start the server with the add-on's options, and tell Home Assistant where its Wyoming port is."""

import json
import os
import socket
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

VARIABLES = {
    "api_key": "COSYVOICE_LITE_API_KEY",
    "hf_endpoint": "HF_ENDPOINT",
    "wyoming_voices": "COSYVOICE_LITE_WYOMING_VOICES",
}
WAIT_SECONDS = 120


def announce(port: int, token: str) -> None:
    for _ in range(WAIT_SECONDS):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                break
        time.sleep(1)
    message = {"service": "wyoming", "config": {"uri": f"tcp://{socket.gethostname()}:{port}"}}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    url = os.environ.get("SUPERVISOR_API", "http://supervisor") + "/discovery"
    try:
        build_opener(ProxyHandler({})).open(Request(url, json.dumps(message).encode(), headers), timeout=30)
    except OSError as error:
        print(f"Home Assistant was not told of the add-on ({error}). Add the Wyoming integration by hand.")


options = json.loads(Path(os.environ["COSYVOICE_LITE_DATA"], "options.json").read_bytes())
os.environ.update({variable: options[name] for name, variable in VARIABLES.items() if options.get(name)})
if (token := os.environ.get("SUPERVISOR_TOKEN")) and os.fork() == 0:
    announce(int(os.environ["COSYVOICE_LITE_WYOMING"]), token)
else:
    os.execvp("cosyvoice-lite", ["cosyvoice-lite", "serve"])
