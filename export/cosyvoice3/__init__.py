"""CosyVoice 3, from its torch checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...runtime.engines.cosyvoice3.enrolment import REVISION
from ...runtime.messages import Message, Progress
from ...runtime.model import Model
from ...runtime.voices.importing import Imported
from ..checkpoints.cosyvoice import SPEAKERS
from ..install.recipes import Description, Exporter, Files, Order, Recipe, exporting
from .checkpoint import LANGUAGE_MODELS, Checkpoint, weights_of
from .config import CONFIG, QWEN, QWEN_CONFIG, read_config
from .speakers import imported, read_speakers

SMALL_FILES = (CONFIG, QWEN_CONFIG, f"{QWEN}/vocab.json", f"{QWEN}/merges.txt")
# The disk that an export takes at its fullest, for each byte of float32 weights.
EXPORT_SHARE = {"int8": 0.45, "fp32": 0.9}
PUBLISHED = {
    "llm.pt": "69f43bd545131c30e98947fb360ea8b4dc9916d8e83dded7757c7ea4f5a24970",
    "llm.rl.pt": "74d34b01a80c7154670ae75ac372d1b1712c78bceae9f467eb9f1f6f61ec764f",
    "flow.pt": "a6fab32a7825e5b0bc855ddd948f8db9370b0a786fbc249caa4595e95b608e4b",
    "hift.pt": "b279d7641eb97ae55b3b540cfba4f953c26492a2df758328a89a4d007ab87a65",
    CONFIG: "f5a6b2c6f05139d0f18861a1fe506f751e787026b77c05f7e8fef9f8a4405965",
    QWEN_CONFIG: "168aa1bd401abc3bc262ba15ba4e499627a8b4e006e9d050b47c22de20660185",
    f"{QWEN}/vocab.json": "ca10d7e9fb3ed18575dd1e277a2579c16d108e32f27439684afa0e10b1440910",
    f"{QWEN}/merges.txt": "ac8ff86a72bee70828fbc1119bc4398c6f3a9a6e490d7b0dbe917be025478bd0",
}
# It has no voices of its own. Its makers' deployment takes the speaker vectors of their older model.
PRESETS = Files(
    "FunAudioLLM/CosyVoice-300M-SFT",
    (SPEAKERS,),
    (SPEAKERS,),
    hashes={SPEAKERS: "e3b1d62ca87cdcb25a9003fa0c8f2cba5c94f55b0d5f80f0b63ef8c22d919cfc"},
    modelscope="iic/CosyVoice-300M-SFT",
)


def recipe(order: Order) -> Recipe:
    def convert(checkpoint: Checkpoint, target: Path, _: object, progress: Progress) -> Description:
        from .convert import convert

        return convert(checkpoint, target, order.precision, progress)

    variant = order.variant or "base"
    required = (*SMALL_FILES, *weights_of(variant))
    files = Files(
        order.repo,
        required,
        wanted=(*required, SPEAKERS),
        share=EXPORT_SHARE[order.precision],
        screening=(CONFIG, QWEN_CONFIG),
        screen=read_config,
        revision=REVISION,
        hashes=PUBLISHED,
        borrowed=(PRESETS,),
    )
    return exporting(files, lambda folder, progress: Checkpoint(folder, variant, progress), convert)


def read_voices(path: Path, model: Model) -> dict[str, Callable[[], Imported]]:
    voices = read_speakers(path, model.config["speech_tokens"])
    return {name: partial(imported, arrays) for name, arrays in voices.items()}


WRITES = (
    r"(lm_text|lm_speech|flow_noise|flow_modulations)\.npy|tokenizer\.npz|voice\d+\.npz",
    r"(lm|flow_encoder|estimator|pitch|vocoder_coarse|vocoder_fine)\.onnx",
    r"(lm|flow_encoder|estimator|pitch|vocoder_coarse|vocoder_fine)\.weights",
)
EXPORTER = Exporter(
    (CONFIG,),
    recipe,
    WRITES,
    variants={variant: f"CosyVoice 3 {variant}" for variant in LANGUAGE_MODELS},
    published=PUBLISHED.values(),
    remarks=lambda model: [Message("borrowed_presets" if model.presets else "no_presets")],
    read_voices=read_voices,
)
