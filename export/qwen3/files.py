"""A checkpoint's files, and the published ones' revisions and hashes."""

from typing import NamedTuple

CONFIG, GENERATION, CODEC_CONFIG = "config.json", "generation_config.json", "speech_tokenizer/config.json"
WEIGHTS, CODEC_WEIGHTS = "model.safetensors", "speech_tokenizer/model.safetensors"
CONFIGS = (CONFIG, GENERATION, CODEC_CONFIG)
FILES = (*CONFIGS, "vocab.json", "merges.txt", WEIGHTS, CODEC_WEIGHTS)

SHARED_HASHES = {
    CODEC_WEIGHTS: "836b7b357f5ea43e889936a3709af68dfe3751881acefe4ecf0dbd30ba571258",
    CODEC_CONFIG: "ee65bb901c876664ab8707c487157aa1a6ee57c65969b28fb5ec9dc211e68167",
    "vocab.json": "ca10d7e9fb3ed18575dd1e277a2579c16d108e32f27439684afa0e10b1440910",
    GENERATION: "f1b90b4513f3b34c62851049e2492d7b4c5940daf1276f89c82b8ef04127f3aa",
}


class Published(NamedTuple):
    revision: str
    weights: str  # their hash


PUBLISHED = {
    "qwen3-tts-0.6b": Published(
        "85e237c12c027371202489a0ec509ded67b5e4b5",
        "bc3c7e785eb961179c25450d1acff03f839e0002f2f3a5aeb67b5735c0fa2adb",
    ),
    "qwen3-tts-0.6b-base": Published(
        "5d83992436eae1d760afd27aff78a71d676296fc",
        "180b3b10eb1c9f1b4db7806d5475bae3071c0243c299d49926bab1da3b6946f6",
    ),
    "qwen3-tts-1.7b": Published(
        "0c0e3051f131929182e2c023b9537f8b1c68adfe",
        "38b1d5971bdbd982b561cccec982669a53b0537c3cf5e9bd4778ed07bb2f5137",
    ),
    "qwen3-tts-1.7b-base": Published(
        "fd4b254389122332181a7c3db7f27e918eec64e3",
        "38fc7fc51c5e776e840414b6fd443962e9411b9654888fd7913e4da643cb857c",
    ),
    "qwen3-tts-1.7b-design": Published(
        "5ecdb67327fd37bb2e042aab12ff7391903235d3",
        "391e8db219f292c515297cdceeb43e4eae67cdde35fa57e79a6a8a532fca0522",
    ),
}
