"""The published files of a real Piper voice, downloaded once for all runs."""

from cosyvoice_lite.export.piper.convert import wanted
from support.hub import PIPER
from support.kokoro import DOWNLOADS


def published_piper():
    """A folder that is laid out as the hub's repository."""
    from huggingface_hub import hf_hub_download

    folder = DOWNLOADS / "piper-source"
    for name in wanted("en_US-ljspeech-medium"):
        if not (folder / name).exists():
            hf_hub_download(PIPER, name, local_dir=folder)
    return folder
