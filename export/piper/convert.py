"""A Piper voice, NAME.onnx beside NAME.onnx.json, as a model."""

import json
import math
import re
from pathlib import Path
from typing import Any

from onnx import ModelProto

from ...runtime.engines.piper import VOICE_NAME
from ...runtime.engines.piper.decoder import GRAPH as DECODER_GRAPH
from ...runtime.engines.piper.engine import GRAPH
from ...runtime.errors import BadInput
from ...runtime.models import Preset
from ..graphs import passes
from ..graphs.tiling import tile_convolutions
from ..install.recipes import Description
from .decoder import fit_amplitude, measure, split_decoder

GENDERS = {
    "female": "alba amy cori eva_k gosia hfc_female huayan irina jenny_dioco kathleen kerstin kristin lessac "
    "ljspeech nathalie paola ramona siwis southern_english_female",
    "male": "alan bryce danny davefx denis dmitri faber gilles hfc_male joe john karlsson kusal norman "
    "northern_english_male pavoque riccardo ruslan ryan thorsten thorsten_emotional tom",
}
LANGUAGE_OF_ESPEAK_VOICE = {"cmn": "zh", "nb": "no"}
USUAL_SCALES = {"noise_scale": 0.667, "length_scale": 1.0, "noise_w": 0.8}  # in the graph's order


def is_voice_name(name: str) -> bool:
    return bool(VOICE_NAME.fullmatch(name))


def wanted(name: str) -> list[str]:
    """The voice's files in the hub's repository."""
    parts = VOICE_NAME.fullmatch(name)
    if not parts:
        raise BadInput(f"{name!r} is not the name of a Piper voice, such as en_US-ljspeech-medium.")
    folder = "/".join(parts.group("family", "locale", "speaker", "quality"))
    return [f"{folder}/{name}.onnx", f"{folder}/{name}.onnx.json"]


def convert(source: Path, target: Path, name: str | None = None) -> Description:
    """`source` is the .onnx file or a folder that holds it; `name` is what the model will be called."""
    path = find_graph(source, name)
    config_path = path.with_name(path.name + ".json")
    published = _read_config(config_path)
    try:
        config, language = _engine_config(published), _language(published)
        sample_rate = int(published["audio"]["sample_rate"])
        if not 4000 <= sample_rate <= 192_000:
            raise ValueError(f"a sample rate of {sample_rate}")
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BadInput(f"{config_path} is not a Piper voice's configuration: {cause}.") from error

    model = passes.load_graph(path, {"input", "input_lengths", "scales"}, "a Piper voice")
    if ("sid" in passes.input_names(model.graph)) != bool(config["speakers"]):
        raise BadInput(f"{path.name} and {config_path.name} disagree on the number of speakers.")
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
            passes.save_graph(graph, target / f"{name}.onnx")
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
        raise BadInput(f"{source} holds no Piper voice: there is no .onnx file in it.")
    if len(graphs) > 1 or (name and is_voice_name(name) and is_voice_name(graphs[0].stem)):
        found = ", ".join(path.stem for path in graphs[:10])
        raise BadInput(f"{source} has no {name or 'single voice'}.onnx. Name one of those it has: {found}.")
    return graphs[0]


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except FileNotFoundError as error:
        raise BadInput(f"{path} is missing. A Piper voice is two files: .onnx and .onnx.json.") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON in UTF-8: {error}") from error
    if not isinstance(config, dict):
        raise BadInput(f"{path} is not a Piper voice's configuration.")
    # Early releases wrote the name of an enum's member.
    if (kind := config.get("phoneme_type", "espeak")) not in ("espeak", "PhonemeType.ESPEAK"):
        raise BadInput(
            f"{path} has the phoneme type {kind!r}. Only Piper voices that use espeak can be added."
        )
    return config


def _engine_config(published: dict[str, Any]) -> dict[str, Any]:
    ids = {phoneme: [int(n) for n in numbers] for phoneme, numbers in published["phoneme_id_map"].items()}
    if missing := {"^", "_", "$"} - ids.keys():
        raise KeyError(f"the phoneme {min(missing)}")
    inference = published.get("inference") or {}
    scales = [float(inference.get(name, usual)) for name, usual in USUAL_SCALES.items()]
    if not all(0 <= scale < math.inf for scale in scales) or not scales[1]:
        raise ValueError(f"inference scales of {scales}")
    return {
        "espeak_voice": published["espeak"]["voice"].strip(),
        "phoneme_ids": ids,
        "phoneme_map": {old: list(new) for old, new in (published.get("phoneme_map") or {}).items()},
        "vowel_clusters": ["".join(cluster) for cluster in published.get("vowel_clusters") or []],
        "scales": scales,
        "speakers": _speakers(published),
    }


def _speakers(published: dict[str, Any]) -> dict[str, int]:
    """Each speaker's number by name, the default first. Empty for a voice with one speaker."""
    count = int(published.get("num_speakers", 1))
    if not 1 <= count <= 100_000:
        raise ValueError(f"{count} speakers")
    if count == 1:
        return {}
    names = {int(number): name for name, number in (published.get("speaker_id_map") or {}).items()}
    numbers = sorted(range(count), key=lambda number: number != published.get("default_speaker_id", 0))
    return {names.get(number, str(number)).strip().replace("/", "_"): number for number in numbers}


def _language(published: dict[str, Any]) -> str:
    tag = (published.get("language") or {}).get("code") or published["espeak"]["voice"]
    family = re.split("[-_]", tag.strip().lower())[0]
    if not family.isalpha():
        raise ValueError(f"the language {tag!r}")
    return LANGUAGE_OF_ESPEAK_VOICE.get(family, family)


def gender_of(name: str) -> str | None:
    parts = VOICE_NAME.fullmatch(name)
    return next(
        (gender for gender, names in GENDERS.items() if parts and parts["speaker"] in names.split()), None
    )
