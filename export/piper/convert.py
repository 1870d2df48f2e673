"""A Piper voice, NAME.onnx beside NAME.onnx.json, as a model."""

from pathlib import Path
from typing import Any

from onnx import ModelProto

from ...runtime.engines.piper import VOICE_NAME
from ...runtime.engines.piper.decoder import GRAPH as DECODER_GRAPH
from ...runtime.engines.piper.engine import GRAPH
from ...runtime.errors import BadInput
from ...runtime.model import Preset
from ..graphs import passes
from ..graphs.tiling import tile_convolutions
from ..install.recipes import Description
from .config import Published
from .decoder import fit_amplitude, measure, split_decoder

GENDERS = {
    "female": "alba amy cori eva_k gosia hfc_female huayan irina jenny_dioco kathleen kerstin kristin lessac "
    "ljspeech nathalie paola ramona siwis southern_english_female",
    "male": "alan bryce danny davefx denis dmitri faber gilles hfc_male joe john karlsson kusal norman "
    "northern_english_male pavoque riccardo ruslan ryan thorsten thorsten_emotional tom",
}


def is_voice_name(name: str) -> bool:
    return bool(VOICE_NAME.fullmatch(name))


def wanted(name: str) -> list[str]:
    """The voice's files in the hub's repository."""
    parts = VOICE_NAME.fullmatch(name)
    if not parts:
        raise BadInput("not_a_voice_name", name=name, title="Piper", example="en_US-ljspeech-medium")
    folder = "/".join(parts.group("family", "locale", "speaker", "quality"))
    return [f"{folder}/{name}.onnx", f"{folder}/{name}.onnx.json"]


def convert(source: Path, target: Path, name: str | None = None) -> Description:
    """`source` is the .onnx file or a folder that holds it; `name` is what the model will be called."""
    path = find_graph(source, name)
    config_path = path.with_name(path.name + ".json")
    if not config_path.exists():
        raise BadInput("no_voice_config", path=config_path)
    published = Published.read(config_path, "Piper")
    # Early releases wrote the name of an enum's member.
    if published.phoneme_type not in ("espeak", "PhonemeType.ESPEAK"):
        raise BadInput("not_espeak", path=config_path, kind=published.phoneme_type)
    config, language, sample_rate = published.for_engine(), published.language, published.sample_rate

    model = passes.load_graph(path, {"input", "input_lengths", "scales"}, "a Piper voice")
    if ("sid" in passes.input_names(model.graph)) != bool(config["speakers"]):
        raise BadInput("speakers_disagree", name=path.name, config=config_path.name)
    del model.graph.output[1:]  # some also give alignments
    config["noise_rows"] = passes.feed_noise(model.graph)
    passes.expose_durations(model.graph, "Ceil")
    _write_graphs(model, target, config, sample_rate, path)

    gender = gender_of(path.stem)
    presets = [Preset(speaker, language, gender) for speaker in config["speakers"] or [name or path.stem]]
    return Description("piper", "fp32", sample_rate, (language,), presets, config)


def _write_graphs(model: ModelProto, target: Path, config: dict[str, Any], rate: int, origin: Path) -> None:
    """Adds `decoder` to the configuration if that becomes a graph of its own."""
    graphs = dict(zip((GRAPH, DECODER_GRAPH), split_decoder(model) or [model], strict=False))
    with passes.blaming(origin):
        if DECODER_GRAPH in graphs:
            config["decoder"] = measure(graphs[DECODER_GRAPH])
            passes.convolve_in_two_dimensions(graphs[DECODER_GRAPH].graph, 64)
        for name, graph in graphs.items():
            tile_convolutions(graph, lambda inputs, taps: inputs >= 128 and taps >= 5)  # others gain nothing
            passes.save_folded(graph, target / f"{name}.onnx")
        if DECODER_GRAPH in graphs:
            config["decoder"]["amplitude"] = fit_amplitude(target, config, rate)
        else:
            passes.require_loadable(target / f"{GRAPH}.onnx", origin)


def find_graph(source: Path, name: str | None) -> Path:
    if source.is_file():
        return source.with_suffix("") if source.suffix == ".json" else source
    graphs = sorted(path for path in source.rglob("[!.]*.onnx") if path.is_file())
    if named := [path for path in graphs if path.stem == name]:
        return named[0]
    if not graphs:
        raise BadInput("no_graph", source=source)
    if len(graphs) > 1 or (name and is_voice_name(name) and is_voice_name(graphs[0].stem)):
        found = ", ".join(path.stem for path in graphs[:10])
        raise BadInput("which_graph", source=source, name=name or "single voice", found=found)
    return graphs[0]


def gender_of(name: str) -> str | None:
    parts = VOICE_NAME.fullmatch(name)
    return next(
        (gender for gender, names in GENDERS.items() if parts and parts["speaker"] in names.split()), None
    )
