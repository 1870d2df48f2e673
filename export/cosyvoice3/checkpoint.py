"""A CosyVoice 3 checkpoint folder, checked whole and then read a tensor at a time."""

from pathlib import Path

from ...runtime.engines.cosyvoice3.tokenizer import FIRST_ADDED
from ...runtime.messages import Progress, silent
from ..checkpoints import hift
from ..checkpoints.bpe import read_bpe
from ..checkpoints.cosyvoice import SPEAKERS, has_speakers, read_weights
from ..checkpoints.files import check_folder
from . import layout
from .config import QWEN, TITLE, read_config
from .speakers import read_speakers

LANGUAGE_MODELS = {"base": "llm.pt", "rl": "llm.rl.pt"}  # by variant


def weights_of(variant: str) -> tuple[str, str, str]:
    return LANGUAGE_MODELS[variant], "flow.pt", "hift.pt"


class Checkpoint:
    def __init__(self, folder: Path, variant: str = "base", progress: Progress = silent) -> None:
        check_folder(folder)
        self.variant = variant
        self.config, self.qwen = config, qwen = read_config(folder)
        self.tokenizer = read_bpe(folder / QWEN, FIRST_ADDED)
        sizes = config.speech_tokens, config.speaker_size
        self.speakers = read_speakers(folder / SPEAKERS, *sizes) if has_speakers(folder) else {}
        rows = layout.llm(config, qwen), layout.flow(config), hift.layout(config.vocoder)
        layouts = dict(zip(weights_of(variant), rows, strict=True))
        self.llm, self.flow, self.hift = read_weights(folder, layouts, TITLE, progress, layout.UNUSED)
        self.bytes = 4 * (self.llm.size + self.flow.size + self.hift.size)
