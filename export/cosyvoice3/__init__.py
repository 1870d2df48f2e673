"""CosyVoice 3, from its torch checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...runtime.engines.cosyvoice3.enrolment import REVISION
from ...runtime.errors import BadInput
from ...runtime.models import Model
from ...runtime.voices.importing import Imported
from ..graphs.solver_report import solver_remarks
from ..install.progress import Progress
from ..install.recipes import Description, Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.store import read_manifest
from ..install.workspace import Workspace
from .checkpoint import LANGUAGE_MODELS, SPEAKERS, Checkpoint, weights_of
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
    if (variant := order.variant or "base") not in LANGUAGE_MODELS:
        raise BadInput(f"The variant must be base or rl, not {variant!r}.", field="variant")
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
    return Recipe(files, partial(_convert, variant, order.precision))


def remarks(model: Model, asked_variant: str | None) -> list[str]:
    sources = read_manifest(model.folder)["sources"]
    published = all(sources[name] == PUBLISHED[name] for name in weights_of(model.variant or "base"))
    origin = "the published" if published else "not a published one; taken for a fine-tune of the"
    voices = (
        f"Its presets come from {SPEAKERS}. How another model's voices sound here is unmeasured."
        if model.presets
        else "It has no preset voices."
    )
    return [
        f"The checkpoint is {origin} CosyVoice 3 {model.variant} model.",
        f"{voices} To clone one: cosyvoice-lite voices add NAME CLIP",
        *solver_remarks(model),
    ]


def read_voices(path: Path, model: Model) -> dict[str, Callable[[], Imported]]:
    voices = read_speakers(path, model.config["speech_tokens"])
    return {name: partial(imported, arrays) for name, arrays in voices.items()}


def _convert(variant: str, precision: str, source: Path, space: Workspace, progress: Progress) -> Description:
    from .convert import convert

    checkpoint = Checkpoint(source, variant, progress)
    values = checkpoint.llm.size + checkpoint.flow.size + checkpoint.hift.size
    space.require_space(int(4 * values * EXPORT_SHARE[precision]))
    hashes = hashes_of(source, (*SMALL_FILES, *weights_of(variant), SPEAKERS))
    return noting_sources(convert(checkpoint, space.staging, precision, progress), hashes)


WRITES = (
    r"(lm_text|lm_speech|flow_noise|flow_modulations)\.npy|tokenizer\.npz|voice\d+\.npz",
    r"(lm|flow_encoder|estimator|pitch|vocoder_coarse|vocoder_fine)\.onnx",
    r"(lm|flow_encoder|estimator|pitch|vocoder_coarse|vocoder_fine)\.weights",
)
EXPORTER = Exporter((CONFIG,), recipe, WRITES, remarks=remarks, read_voices=read_voices)
