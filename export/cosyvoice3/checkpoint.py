"""A CosyVoice 3 checkpoint folder, checked whole and then read a tensor at a time."""

from pathlib import Path

from ...runtime.engines.cosyvoice3.tokenizer import FIRST_ADDED
from ...runtime.voices.voice import Arrays
from ..checkpoints import hift
from ..checkpoints.bpe import read_bpe
from ..checkpoints.files import check_folder, check_present
from ..checkpoints.tensors import CheckedTensors, Rows, read_state
from ..install.progress import Progress, silent
from . import layout
from .config import CONFIG, QWEN, read_config
from .speakers import read_speakers

LANGUAGE_MODELS = {"base": "llm.pt", "rl": "llm.rl.pt"}  # by variant
SPEAKERS = "spk2info.pt"


def weights_of(variant: str) -> tuple[str, str, str]:
    return LANGUAGE_MODELS[variant], "flow.pt", "hift.pt"


class Checkpoint:
    def __init__(self, folder: Path, variant: str = "base", progress: Progress = silent) -> None:
        check_folder(folder)
        self.folder, self.variant = folder, variant
        self.config = config = read_config(folder)
        for name in weights_of(variant):
            check_present(folder / name)
        self.tokenizer = read_bpe(folder / QWEN, FIRST_ADDED)
        self.speakers: dict[str, Arrays] = {}
        if (folder / SPEAKERS).exists() or (folder / SPEAKERS).is_symlink():
            self.speakers = read_speakers(folder / SPEAKERS, config.speech_tokens, config.speaker_size)
        progress("Checking the tensors", 0, 0)
        self.hift = self._read("hift.pt", hift.layout(config.vocoder))
        self.flow = self._read("flow.pt", layout.flow(config))
        self.llm = self._read(LANGUAGE_MODELS[variant], layout.llm(config))

    def _read(self, name: str, expected: Rows) -> CheckedTensors:
        stored = read_state(self.folder / name)
        stored.pop(layout.UNUSED, None)
        return CheckedTensors(self.folder / name, stored, expected, CONFIG)
