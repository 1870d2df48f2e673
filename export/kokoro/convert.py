"""Kokoro-82M, from a folder laid out as its hub repository is."""

from pathlib import Path

import numpy as np

from ...runtime.engines.kokoro import ENTRY
from ...runtime.engines.kokoro.engine import GRAPH, MAX_PHONEMES, SAMPLE_RATE
from ...runtime.errors import BadInput
from ...runtime.model import Preset
from ...runtime.system.files import naming_full_disk
from ..checkpoints.configuration import ConfigSection, at
from ..checkpoints.files import check_present
from ..graphs import passes
from ..install.recipes import Description
from .generator import has_generator, split_generator

REPO = ENTRY.repo
# Float32. A CPU has no float16 arithmetic to gain by, and onnxruntime's 8-bit convolutions are its slow ones.
MODEL = "onnx/model.onnx"
TOKENIZER = "tokenizer.json"
STYLE_SIZE = 256
# By a voice's first letter.
LANGUAGES = {
    "a": "en",
    "b": "en",
    "z": "zh",
    "j": "ja",
    "e": "es",
    "f": "fr",
    "i": "it",
    "p": "pt",
    "h": "hi",
}
GENDERS = {"f": "female", "m": "male"}  # by its second
# A role takes the first that fits. English is in the order of the makers' grades.
VOICES = """
    af_heart af_bella af_nicole bf_emma af_aoede af_kore af_sarah af_alloy af_nova bf_isabella af_sky
    af_jessica af_river bf_alice bf_lily
    am_michael am_fenrir am_puck bm_fable bm_george bm_lewis am_echo am_eric am_liam am_onyx bm_daniel
    am_santa am_adam
    zf_xiaoxiao zf_xiaoyi zf_xiaobei zf_xiaoni zm_yunxi zm_yunyang zm_yunjian zm_yunxia
    jf_alpha jf_gongitsune jf_tebukuro jf_nezumi jm_kumo
    ef_dora em_alex em_santa ff_siwis if_sara im_nicola pf_dora pm_alex pm_santa
    hf_alpha hf_beta hm_omega hm_psi
""".split()  # noqa: SIM905


class Tokenizer(ConfigSection):
    vocabulary: dict[str, int] = at("model.vocab")


def wanted() -> list[str]:
    """The files to take from the hub's repository."""
    return [MODEL, TOKENIZER, *(f"voices/{name}.bin" for name in VOICES)]


def convert(source: Path, target: Path) -> Description:
    for name in (MODEL, TOKENIZER):
        if not (source / name).is_file():
            raise BadInput("source_lacks", source=source, name=name, repo=REPO)
    config = {"vocabulary": Tokenizer.read(source / TOKENIZER, "Kokoro").vocabulary}
    names = [name for name in VOICES if (source / "voices" / f"{name}.bin").is_file()]
    if not names:
        raise BadInput("source_lacks_voices", source=source, name=VOICES[0], repo=REPO)
    presets = [_convert_voice(source / "voices" / f"{name}.bin", target) for name in names]
    _convert_graph(source / MODEL, target)
    passes.require_loadable(target / f"{GRAPH}.onnx", source / MODEL)
    languages = tuple(dict.fromkeys(["en", "zh", "ja", *(preset.language for preset in presets)]))
    return Description("kokoro", "fp32", SAMPLE_RATE, languages, presets, config)


def _convert_graph(source: Path, target: Path) -> None:
    """As published, the graph draws no noise, so there is none to seed."""
    model = passes.load_graph(source, {"input_ids", "style", "speed"}, "Kokoro")
    del model.graph.output[1:]
    passes.define_phase_of_silence(model.graph)
    passes.expose_durations(model.graph, "Round")
    if has_generator(model):
        with naming_full_disk(target):
            model = split_generator(model, target)
    passes.save_graph(model, target / f"{GRAPH}.onnx")


def _convert_voice(path: Path, target: Path) -> Preset:
    check_present(path)
    size = path.stat().st_size
    styles = np.fromfile(path, "<f4", MAX_PHONEMES * STYLE_SIZE)
    if size % (4 * STYLE_SIZE) or len(styles) < MAX_PHONEMES * STYLE_SIZE or not np.isfinite(styles).all():
        raise BadInput("not_whole", path=path, kind="Kokoro voice")
    file = f"voices/{path.stem}.npz"
    with naming_full_disk(target / file):
        (target / "voices").mkdir(exist_ok=True)
        np.savez(target / file, style=styles.reshape(MAX_PHONEMES, STYLE_SIZE))
    return Preset(path.stem, LANGUAGES[path.stem[0]], GENDERS[path.stem[1]], file)
