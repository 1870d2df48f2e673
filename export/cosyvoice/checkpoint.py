"""A CosyVoice-300M checkpoint folder, checked whole and then read a tensor at a time."""

from pathlib import Path

from ...runtime.voices.voice import Arrays
from ..checkpoints.files import check_folder, check_present
from ..checkpoints.tensors import CheckedTensors, Rows, read_state
from ..install.progress import Progress, silent
from . import layout
from .config import CONFIG, read_config
from .speakers import read_speakers

WEIGHTS = ("llm.pt", "flow.pt", "hift.pt")
SPEAKERS = "spk2info.pt"


class Checkpoint:
    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        check_folder(folder)
        self.folder = folder
        self.config = config = read_config(folder)
        for name in WEIGHTS:
            check_present(folder / name)
        self.speakers: dict[str, Arrays] = {}
        if (folder / SPEAKERS).exists() or (folder / SPEAKERS).is_symlink():
            sizes = config.speaker_size, config.mel_bins, config.speech_tokens
            self.speakers = read_speakers(folder / SPEAKERS, *sizes)
        progress("Checking the tensors", 0, 0)
        self.hift = self._read("hift.pt", layout.hift(config))
        self.flow = self._read("flow.pt", layout.flow(config))
        self.llm = self._read("llm.pt", layout.llm(config))

    def _read(self, name: str, expected: Rows) -> CheckedTensors:
        return CheckedTensors(self.folder / name, read_state(self.folder / name), expected, CONFIG)
