"""The one settings object: flags over COSYVOICE_LITE_* variables over a TOML file."""

import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from .errors import BadInput, near_matches
from .system.encoding import decode_text

FORMAT = 1
PREFIX = "COSYVOICE_LITE_"
QUALITY_STEPS = {"best": 10, "fast": 4}
ON, OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")

Names = tuple[str, ...]


def _user_data() -> Path:
    return platformdirs.user_data_path("cosyvoice-lite", appauthor=False)


def _default_models() -> Path:
    checkout = Path(__file__).resolve().parents[1]
    return (checkout if (checkout / "app.py").exists() else _user_data()) / "models"


def _setting(default: Any, about: str, least: float = 0, most: float = math.inf, server: bool = False) -> Any:
    metadata = {"about": about, "range": (least, most), "server": server}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    models: Path = _setting(_default_models, "folder of models")
    data: Path = _setting(_user_data, "folder of the cache, saved voices, lexicon and settings.toml")
    offline: bool = _setting(False, "touch no network")

    default_voices: Names = _setting((), "voices to prefer when a request names a role or no voice")
    live_models: Names = _setting((), "models that run in real time here, as `tune` finds; else estimated")
    quality: str = _setting("best", "best or fast, for models that have a choice")
    steps: int = _setting(0, "flow steps when a request names no quality; 0 follows `quality`", most=100)
    guidance: float = _setting(-1.0, "flow guidance; 0 is none, -1 the model's own (0.7)", least=-1, most=5)
    chunk_tokens: int = _setting(40, "speech tokens (50 a second) in the first streamed chunk", 21, 500)
    paragraph_pause: float = _setting(0.5, "seconds of silence after a paragraph or heading", most=5)

    threads: int = _setting(0, "cores to use; 0 is all that this process may use")
    batch_size: int = _setting(8, "most sentences that the language model decodes at once", 1, 64)
    queue_size: int = _setting(32, "most requests under way at once", least=1)
    kv_cache_mb: int = _setting(180, "memory for the language model's key/value cache", least=1)
    flow_cache_mb: int = _setting(380, "memory for a streaming flow's finished blocks; less only costs time")
    memory_mb: int = _setting(0, "memory for loaded models; 0 is half of the machine's")
    idle_seconds: float = _setting(900.0, "unload a model unused for this long; 0 never does")
    cache_memory_mb: int = _setting(16, "phrase cache in memory; 0 is none")
    cache_disk_mb: int = _setting(512, "phrase cache on disk; 0 is none")
    max_text: int = _setting(20_000, "most characters in a request", least=1)

    host: str = _setting("127.0.0.1", "address to listen on", server=True)
    port: int = _setting(8000, "HTTP port", most=65535, server=True)
    wyoming: int = _setting(0, "Wyoming port; 0 is off", most=65535, server=True)
    grpc: int = _setting(0, "gRPC port; 0 is off", most=65535, server=True)
    zeroconf: bool = _setting(False, "announce the Wyoming port on the local network", server=True)
    warm: bool = _setting(False, "load models at start and keep them loaded", server=True)
    api_key: str = _setting("", "key that HTTP and gRPC callers must send", server=True)
    api_key_file: str = _setting(
        "", "file that holds the key, in the data folder; made if missing", server=True
    )
    wyoming_voices: Names = _setting((), "saved voices that Wyoming offers though a key is set", server=True)
    cors_origins: Names = _setting((), "origins whose pages may call the API", server=True)
    allowed_hosts: Names = _setting((), "public host names that this server is reached by", server=True)
    openai_voices: Names = _setting((), "NAME=VOICE pairs: who speaks for a name under /v1", server=True)
    clone_wait_seconds: float = _setting(15.0, "how long a first clone waits for its download", server=True)
    max_body_mb: float = _setting(1.0, "largest request body", least=0.001, server=True)
    max_upload_mb: float = _setting(
        20.0, "largest request body that carries a file", least=0.001, server=True
    )
    max_connections: int = _setting(128, "most open connections on each port", least=1, server=True)
    stall_seconds: float = _setting(60.0, "drop a client that stalls for this long", least=0.1, server=True)
    audio_disk_mb: int = _setting(1000, "disk for the audio behind audio_url", least=1, server=True)
    audio_minutes: float = _setting(60.0, "how long an audio_url lasts", least=0.001, server=True)
    max_job_text: int = _setting(5_000_000, "most characters in a job's file", least=1, server=True)
    jobs_disk_mb: int = _setting(4000, "disk for jobs and their audio", least=1, server=True)


FIELDS = {setting.name: setting for setting in fields(Settings)}


def load_settings(config: Path | str | None = None, **overrides: object) -> Settings:
    """`overrides` over the environment over the file: `config`, or settings.toml in the data folder."""
    variables = {name: os.environ.get(PREFIX + name.upper()) or None for name in FIELDS}
    # Kubernetes sets COSYVOICE_LITE_PORT=tcp://... in every pod beside a service called cosyvoice-lite.
    if (variables["port"] or "").startswith(("tcp://", "udp://", "sctp://")):
        variables["port"] = None
    values = _parse_all(variables, "the environment") | _parse_all(overrides, "the arguments")
    config = config or os.environ.get(PREFIX + "CONFIG")
    path = Path(config) if config else values.get("data", _user_data()) / "settings.toml"
    stored = _read(path) if config or path.exists() else {}
    return Settings(**stored | values)


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(decode_text(path.read_bytes(), str(path)))
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read the settings in {path} as TOML: {error}") from error
    if (version := table.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise BadInput(f"{path} has format {version!r}, and this release reads format {FORMAT}. Upgrade it.")
    values = _parse_all({name.lower().replace("-", "_"): value for name, value in table.items()}, str(path))
    return {name: path.parent / value if isinstance(value, Path) else value for name, value in values.items()}


def _parse_all(values: Mapping[str, object], origin: str) -> dict[str, Any]:
    parsed = {}
    for name, value in values.items():
        if name not in FIELDS:
            raise BadInput(f"Unknown setting {name!r} in {origin}.{near_matches(name, FIELDS)}")
        try:
            if value is not None:
                parsed[name] = _parse(FIELDS[name], value)
        except ValueError as error:
            raise BadInput(f"The setting {name} in {origin} must be {error}, not {value!r}.") from None
    return parsed


def _parse(setting: Field[Any], value: object) -> object:
    """The value in the setting's type. A ValueError says what it should have been."""
    if setting.type is bool:
        if str(value).lower() not in ON + OFF:
            raise ValueError("true or false")
        return str(value).lower() in ON
    if setting.type in (int, float):
        return _parse_number(setting, value)
    if setting.type == Names:
        pairs = setting.name == "openai_voices"
        if pairs and isinstance(value, Mapping):  # a TOML table
            value = [f"{name}={voice}" for name, voice in value.items()]
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise ValueError("a list of names")
        names = tuple(name.strip() for name in names if name.strip())
        if pairs and not all(part.strip() for name in names for part in name.partition("=")):
            raise ValueError("a list of NAME=VOICE pairs")
        return names
    if not isinstance(value, str | os.PathLike):
        raise ValueError("text")
    if setting.name == "quality" and (value := str(value).lower()) not in QUALITY_STEPS:
        raise ValueError(" or ".join(QUALITY_STEPS))
    return Path(value).expanduser() if setting.type is Path else str(value)


def _parse_number(setting: Field[Any], value: object) -> float:
    least, most = setting.metadata["range"]
    whole = setting.type is int
    try:
        number = int(str(value)) if whole else float(str(value))
    except ValueError:
        number = math.nan
    if not (least <= number <= most and number != math.inf):
        bounds = f"from {least} to {most}" if math.isfinite(most) else f"of at least {least}"
        raise ValueError(f"a {'whole ' if whole else ''}number {bounds}")
    return number
