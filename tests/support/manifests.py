"""A whole `config` of each family, for manifests that tests write by hand."""

import json
from pathlib import Path

MODELS = Path(__file__).parents[1] / "data" / "released" / "format-1" / "models"
CONFIGS = {
    family: json.loads((MODELS / name / "manifest.json").read_bytes())["config"]
    for family, name in (("cosyvoice", "miniature"), ("piper", "en_US-tiny-low"))
} | {"kokoro": {"vocabulary": {}}}
