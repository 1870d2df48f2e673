"""What the checkpoints of every generation of CosyVoice have in common."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Progress
from .configuration import KIND, ConfigSection, Number, Share, Size, at, load
from .files import check_present
from .hift import Hift
from .tensors import CheckedTensors, Rows, read_state

SPEAKERS = "spk2info.pt"
CONFIGS = {
    "CosyVoice 3": "cosyvoice3.yaml",
    "CosyVoice 2": "cosyvoice2.yaml",
    "CosyVoice-300M": "cosyvoice.yaml",
}
LANGUAGE_MODELS = {"CosyVoice3LM": "CosyVoice 3", "Qwen2LM": "CosyVoice 2"}
SOLVER = "flow.decoder.cfm_params.content"


class _Generation(ConfigSection):
    kind: str = at(f"llm.{KIND}", "")
    token_rate: int = at("flow.input_frame_rate", 50)
    text_tokens: int = at("llm.text_token_size", 0)

    @property
    def title(self) -> str:
        slow = self.token_rate == 25 or self.text_tokens == 60515
        return LANGUAGE_MODELS.get(self.kind) or ("25 Hz" if slow else "CosyVoice-300M")


class CosyVoiceConfig(ConfigSection):
    speech_tokens: Size = at("llm.speech_token_size")  # also the index of the end token
    sampler: Literal["ras_sampling"] = at(f"llm.sampling.{KIND}", "ras_sampling")
    top_p: Share = at("llm.sampling.top_p", 0.8)
    top_k: Size = at("llm.sampling.top_k", 25)
    repeat_window: Size = at("llm.sampling.win_size", 10)
    repeat_share: Number = at("llm.sampling.tau_r", 0.1)
    speaker_size: Size = at("flow.spk_embed_dim", 192)
    solver: Literal["euler"] = at(f"{SOLVER}.solver", "euler")
    schedule: Literal["cosine"] = at(f"{SOLVER}.t_scheduler")
    guidance: Number = at(f"{SOLVER}.inference_cfg_rate", 0.7)
    vocoder: Hift = at("hift")

    @classmethod
    def of(cls, folder: Path, title: str) -> Self:
        """Another generation is refused by name."""
        path = folder / CONFIGS[title]
        found = next((each for each, name in CONFIGS.items() if (folder / name).exists()), title)
        if found == title:
            found = _Generation.read(path, title, given := load(path)).title
        if found != title:
            raise BadInput("other_model", folder=folder, found=found, wanted=title)
        return cls.read(path, title, given)


def has_speakers(folder: Path) -> bool:
    return os.path.lexists(folder / SPEAKERS)


def read_weights(
    folder: Path, layouts: Mapping[str, Rows], title: str, progress: Progress, unused: str = ""
) -> list[CheckedTensors]:
    """Each file, checked against the tensors that it should hold."""
    for name in layouts:
        check_present(folder / name)
    progress(Message("checking_tensors"), 0, 0)
    checked = []
    for name, expected in layouts.items():
        (stored := read_state(folder / name)).pop(unused, None)
        checked.append(CheckedTensors(folder / name, stored, expected, CONFIGS[title]))
    return checked
