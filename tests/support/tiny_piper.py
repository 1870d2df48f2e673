"""A generated Piper voice of a few KB. It hums one tone a phoneme, with a little noise: it is not speech."""

import json
from pathlib import Path

import onnx.parser

HOP = 256  # samples a frame
PHONEMES = (
    "_^$ !\"#'(),-.0123456789:;?abcdefghijklmnopqrstuvwxyzæçðøħŋœɐɑɒɔɕəɚɛɜɟɡɣɨɪɫɬɯɲɵɹɾʀʁʂʃʊʋʌʎʏʐʑʒʔʰʲˈˌːβθχᵻ"
    "\u0303\u0327\u0329\u032a"
)
SPEAKER_INPUT = ", int64[batch] sid"
# Like a real voice, it rounds each phoneme's length up to whole frames, and draws its own noise.
GRAPH = """
<ir_version: 8, opset_import: ["" : 15]>
tiny (int64[batch, phonemes] input, int64[batch] input_lengths, float[3] scales{speaker_input})
    => (float[batch, 1, 1, samples] output)
<int64 zero = {{0}}, int64 one = {{1}}, int64[1] flat = {{-1}}, int64[2] column = {{-1, 1}},
 int64[4] shape = {{1, 1, 1, -1}}, float start = {{0}}, float step = {{1}}, float hop = {{{hop}}},
 float usual = {{1.9}}, float lowest = {{0.05}}, float spacing = {{0.002}}, float loud = {{0.4}},
 float faint = {{0.02}}>
{{
    voiced = Add(input, {speaker})
    row = Reshape(voiced, flat)
    ids = Cast<to = 1>(row)
    noise_scale = Gather(scales, zero)
    length_scale = Gather(scales, one)
    zeros = Mul(ids, start)
    lengths = Add(zeros, usual)
    scaled = Mul(lengths, length_scale)
    frames = Ceil(scaled)
    each = Gather(frames, zero)
    count = Mul(each, hop)
    time = Range(start, count, step)
    spread = Mul(ids, spacing)
    pitch = Add(spread, lowest)
    pitches = Reshape(pitch, column)
    phase = Mul(pitches, time)
    wave = Sin(phase)
    tone = Mul(wave, loud)
    drawn = RandomNormalLike(tone)
    level = Mul(noise_scale, faint)
    hiss = Mul(drawn, level)
    sound = Add(tone, hiss)
    output = Reshape(sound, shape)
}}
"""


def write_voice(folder, name="en_US-tiny-low", language="en_US", sample_rate=22050, speakers=()):
    """Write NAME.onnx and NAME.onnx.json, and return the path of the first."""
    path = Path(folder) / f"{name}.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    speaker_input, speaker = (SPEAKER_INPUT, "sid") if speakers else ("", "zero")
    graph = onnx.parser.parse_model(GRAPH.format(speaker_input=speaker_input, speaker=speaker, hop=HOP))
    path.write_bytes(graph.SerializeToString())
    family = language.partition("_")[0]
    config = {
        "audio": {"sample_rate": sample_rate},
        "espeak": {"voice": {"en": "en-us", "zh": "cmn"}.get(family, family)},
        "language": {"code": language, "family": family},
        "inference": {"noise_scale": 0.667, "length_scale": 1, "noise_w": 0.8},
        "phoneme_type": "espeak",
        "phoneme_id_map": {phoneme: [number] for number, phoneme in enumerate(PHONEMES)},
        "num_symbols": 256,
        "num_speakers": len(speakers) or 1,
        "speaker_id_map": {speaker: number for number, speaker in enumerate(speakers)},
    }
    path.with_suffix(".onnx.json").write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
    return path
