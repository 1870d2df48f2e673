"""Start the server with the add-on's options."""

import json
import os
from pathlib import Path

VARIABLES = {"api_key": "COSYVOICE_LITE_API_KEY", "hf_endpoint": "HF_ENDPOINT"}

options = json.loads(Path(os.environ["COSYVOICE_LITE_DATA"], "options.json").read_bytes())
os.environ.update({variable: options[name] for name, variable in VARIABLES.items() if options.get(name)})
os.execvp("cosyvoice-lite", ["cosyvoice-lite", "serve"])
