"""Each stage's output, from the code that serves requests, with the codes supplied in place of the draws."""

import numpy as np

from ...errors import BadInput
from ...inference.batching import decode, replay
from ...inference.decoder import Floats
from ...inference.sessions import Sessions, open_sessions
from ...model import Model
from ...settings import Settings
from ...voices.voice import Arrays, presets
from .codec import CodecStream
from .config import Config
from .enrolment import encode_clip, speaker_mel, speaker_vector
from .prompt import Codes, Prompt, Script
from .sampling import candidates
from .talker import Talker


class WatchedTalker(Talker):
    def __init__(self, sessions: Sessions, config: Config) -> None:
        super().__init__(sessions, config)
        self.code_logits: list[Floats] = []

    def predict(self, hidden: Floats, begun: Codes, uniforms: Floats) -> tuple[Codes, Floats]:
        codes, logits = super().predict(hidden, begun, uniforms)
        self.code_logits.append(logits[:, 0])
        return codes, logits

    def replay(self, prompt: Prompt, codes: Codes) -> Arrays:
        uniforms = np.zeros(codes.shape[1] - 1, np.float32)
        ((_, logits),) = decode(self, [(prompt, replay([(frame, uniforms) for frame in codes]))])
        return {"logits": logits, "code_logits": np.array(self.code_logits)}


def trace(model: Model, settings: Settings, given: Arrays) -> Arrays:
    config, sessions = model.config_as(Config), open_sessions(model.folder, settings.threads)
    given = {name: array for name, array in given.items() if array.size and str(array)}
    if "codes" not in given or not given.keys() & {"text", "chunks", "draw_logits"}:
        raise BadInput("input_needs_codes")
    codes = given["codes"].astype(np.int64)
    if codes.shape[1:] != (config.codebooks,) or not 0 <= codes.min() <= codes.max() < config.codebook_size:
        raise BadInput("bad_codes", codebooks=config.codebooks, codebook_size=config.codebook_size)
    if "draw_logits" in given:
        return _probabilities(sessions, config, codes, given)
    codec = CodecStream(sessions, {})
    if "chunks" in given:
        chunks = np.split(codes, np.cumsum(given["chunks"])[:-1])
        return {"wave": np.concatenate([piece for chunk in chunks for piece in codec.push(chunk)])}

    talker = WatchedTalker(sessions, config)
    voice = _voice(model, talker, given)
    text, instruction = str(given["text"]), str(given.get("instruction", ""))
    language, streaming = str(given.get("language", "auto")).lower(), bool(given.get("streaming_text"))
    prompt = talker.prompter(
        Script(text, language, voice, instruction if config.instructed else "", streaming)
    )
    list(codec.push(voice.get("codes", [])))
    return {
        "tokens": np.array(talker.prompter.encode(text)),
        "prompt": prompt.inputs,
        **talker.replay(prompt, codes),
        "wave": np.concatenate(list(codec.push(codes))),
        **(_clip_stages(sessions, config, given) if "reference_audio" in given else {}),
    }


def _voice(model: Model, talker: Talker, given: Arrays) -> Arrays:
    voice: Arrays = {}
    if name := str(given.get("speaker", "")):
        if not (named := [each for each in presets(model) if each.name.lower() == name.lower()]):
            raise BadInput("no_speaker", name=model.name, speaker=name)
        voice = named[0].arrays()
    if "given_speaker_vector" in given:
        voice["speaker"] = given["given_speaker_vector"]
    if "given_reference_codes" in given:
        voice["codes"] = given["given_reference_codes"]
        voice["transcript"] = np.array(talker.prompter.encode(str(given.get("reference_text", ""))), np.int64)
    return voice


def _clip_stages(sessions: Sessions, config: Config, given: Arrays) -> Arrays:
    if config.variant != "base":
        raise BadInput("only_base")
    samples = given["reference_audio"].astype(np.float32)
    mel = speaker_mel(samples, config.sample_rate)
    outputs: Arrays = {"mel": mel.T, "speaker_vector": speaker_vector(sessions, mel)}
    if "reference_text" in given:
        outputs["latent"], outputs["reference_codes"] = encode_clip(sessions, samples)
    return outputs


def _probabilities(sessions: Sessions, config: Config, codes: Codes, given: Arrays) -> Arrays:
    probabilities = np.zeros(given["draw_logits"].shape)
    for frame, logits in enumerate(given["draw_logits"]):
        kept, shares = candidates(config, logits, list(codes[:frame]))
        probabilities[frame, kept] = shares
    return {
        "odds": probabilities,
        "code_odds": sessions.run("code_odds", logits=given["draw_code_logits"])[0],
    }
