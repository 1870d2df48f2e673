"""A Qwen3-TTS checkpoint folder, checked whole and then read a tensor at a time."""

import math
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Progress, silent
from ..checkpoints.bpe import read_bpe
from ..checkpoints.files import check_folder
from ..checkpoints.safetensors import Safetensors
from ..checkpoints.tensors import CheckedTensors, Rows
from . import layout
from .config import Configs
from .files import CODEC_CONFIG, CODEC_WEIGHTS, CONFIG, WEIGHTS

TEXT_EMBEDDING = "talker.model.text_embedding.weight"


class Checkpoint:
    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        check_folder(folder)
        self.sizes = sizes = Configs(folder)
        self.file, codec = Safetensors(folder / WEIGHTS), Safetensors(folder / CODEC_WEIGHTS)
        self.bpe = read_bpe(folder, sizes.text_table[0])
        if self.file.shapes.get(TEXT_EMBEDDING) != sizes.text_table:
            raise BadInput(
                "tensors_mismatch",
                path=self.file.path,
                config=CONFIG,
                faults=f"it has no {TEXT_EMBEDDING} of shape {sizes.text_table}",
            )
        progress(Message("checking_tensors"), 0, 0)
        # A fine-tune of a Base model may still hold the speaker encoder.
        self.model = _checked(self.file, layout.model(sizes), CONFIG, (TEXT_EMBEDDING, "speaker_encoder."))
        self.codec = _checked(codec, layout.codec(sizes), CODEC_CONFIG, ("encoder.", "decoder.quantizer."))
        self.bytes = 2 * (self.model.size + self.codec.size + math.prod(sizes.text_table))


def _checked(file: Safetensors, rows: Rows, config: str, spare: tuple[str, ...]) -> CheckedTensors:
    """Tensors whose names begin with one of `spare` may be there without being called for."""
    expected = dict(rows)
    stored = {
        name: each for name, each in file.stored.items() if name in expected or not name.startswith(spare)
    }
    return CheckedTensors(file.path, stored, iter(expected.items()), config)
