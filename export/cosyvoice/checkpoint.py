"""A CosyVoice-300M checkpoint folder, checked whole and then read a tensor at a time."""

from pathlib import Path

from ...runtime.messages import Progress, silent
from ..checkpoints.cosyvoice import SPEAKERS, has_speakers, read_weights
from ..checkpoints.files import check_folder
from . import layout
from .config import TITLE, read_config
from .speakers import read_speakers

WEIGHTS = ("llm.pt", "flow.pt", "hift.pt")


class Checkpoint:
    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        check_folder(folder)
        self.folder = folder
        self.config = config = read_config(folder)
        sizes = config.speaker_size, config.mel_bins, config.speech_tokens
        self.speakers = read_speakers(folder / SPEAKERS, *sizes) if has_speakers(folder) else {}
        layouts = zip(WEIGHTS, (layout.llm(config), layout.flow(config), layout.hift(config)), strict=True)
        self.llm, self.flow, self.hift = read_weights(folder, dict(layouts), TITLE, progress)
        self.bytes = 4 * (self.llm.size + self.flow.size + self.hift.size)
