"""The one settings object: flags over COSYVOICE_LITE_* variables over a TOML file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from .errors import BadInput, near_matches
from .messages import Message
from .options import Quality
from .system.encoding import decode_text
from .validation import Declared, refusal

FORMAT = 1
PREFIX = "COSYVOICE_LITE_"
QUALITY_STEPS = {"best": 10, "fast": 4}


def _listed(value: object) -> object:
    """Names may be separated by commas, and pairs of them may be a TOML table."""
    if isinstance(value, Mapping):
        return [f"{name}={other}" for name, other in value.items()]
    return value.split(",") if isinstance(value, str) else value


Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Names = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(_listed),
    AfterValidator(lambda names: tuple(filter(None, map(str.strip, names)))),
]


def _user_data() -> Path:
    return platformdirs.user_data_path("cosyvoice-lite", appauthor=False)


def _default_models() -> Path:
    checkout = Path(__file__).resolve().parents[1]
    return (checkout if (checkout / "app.py").exists() else _user_data()) / "models"


class ServerSettings(Declared):
    """Those that only `serve` has flags for."""

    host: str = Field("127.0.0.1", description="address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="HTTP port")
    wyoming: int = Field(0, ge=0, le=65535, description="Wyoming port; 0 is off")
    grpc: int = Field(0, ge=0, le=65535, description="gRPC port; 0 is off")
    zeroconf: bool = Field(False, description="announce the Wyoming port on the local network")
    warm: bool = Field(False, description="load models at start and keep them loaded")
    api_key: str = Field("", description="key that HTTP and gRPC callers must send")
    api_key_file: str = Field("", description="file that holds the key, in the data folder; made if missing")
    wyoming_voices: Names = Field((), description="saved voices that Wyoming offers though a key is set")
    cors_origins: Names = Field((), description="origins whose pages may call the API")
    allowed_hosts: Names = Field((), description="public host names that this server is reached by")
    openai_voices: Names = Field((), description="NAME=VOICE pairs: who speaks for a name under /v1")
    clone_wait_seconds: float = Field(15.0, ge=0, description="how long a first clone waits for its download")
    max_body_mb: float = Field(1.0, ge=0.001, description="largest request body")
    max_upload_mb: float = Field(20.0, ge=0.001, description="largest request body that carries a file")
    max_connections: int = Field(128, ge=1, description="most open connections on each port")
    stall_seconds: float = Field(60.0, ge=0.1, description="drop a client that stalls for this long")
    audio_disk_mb: int = Field(1000, ge=1, description="disk for the audio behind audio_url")
    audio_minutes: float = Field(60.0, ge=0.001, description="how long an audio_url lasts")
    max_job_text: int = Field(5_000_000, ge=1, description="most characters in a job's file")
    jobs_disk_mb: int = Field(12000, ge=1, description="disk for jobs and their audio")

    @model_validator(mode="before")
    @classmethod
    def _ignore_service_link(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Kubernetes sets COSYVOICE_LITE_PORT=tcp://... in each pod beside a service of our name."""
        return {name: value for name, value in given.items() if name != "port" or "://" not in str(value)}

    @field_validator("openai_voices")
    @classmethod
    def _in_pairs(cls, pairs: tuple[str, ...]) -> tuple[str, ...]:
        if not all(part.strip() for pair in pairs for part in pair.partition("=")):
            raise BadInput(
                "must_be", name="openai_voices", wanted=Message("kind.pairs"), value=repr(",".join(pairs))
            )
        return pairs


class Settings(ServerSettings, BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    models: Folder = Field(default_factory=_default_models, description="folder of models")
    data: Folder = Field(
        default_factory=_user_data, description="folder of the cache, saved voices, lexicon and settings.toml"
    )
    offline: bool = Field(False, description="touch no network")
    default_voices: Names = Field((), description="voices to prefer when a request names a role or no voice")
    live_models: Names = Field(
        (), description="models that run in real time here, as `tune` finds; else estimated"
    )
    quality: Quality = Field("best", description="best or fast, for models that have a choice")
    steps: int = Field(
        0, ge=0, le=100, description="flow steps when a request names no quality; 0 follows `quality`"
    )
    guidance: float = Field(
        -1.0, ge=-1, le=5, description="flow guidance; 0 is none, -1 the model's own (0.7)"
    )
    chunk_tokens: int = Field(
        40, ge=21, le=500, description="speech tokens (50 a second) in the first streamed chunk"
    )
    paragraph_pause: float = Field(
        0.5, ge=0, le=5, description="seconds of silence after a paragraph or heading"
    )
    threads: int = Field(0, ge=0, description="cores to use; 0 is all that this process may use")
    batch_size: int = Field(
        8, ge=1, le=64, description="most sentences that the language model decodes at once"
    )
    queue_size: int = Field(32, ge=1, description="most requests under way at once")
    kv_cache_mb: int = Field(180, ge=1, description="memory for the language model's key/value cache")
    flow_cache_mb: int = Field(
        380, ge=0, description="memory for a streaming flow's finished blocks; less only costs time"
    )
    memory_mb: int = Field(0, ge=0, description="memory for loaded models; 0 is half of the machine's")
    idle_seconds: float = Field(900.0, ge=0, description="unload a model unused for this long; 0 never does")
    cache_memory_mb: int = Field(16, ge=0, description="phrase cache in memory; 0 is none")
    cache_disk_mb: int = Field(512, ge=0, description="phrase cache on disk; 0 is none")
    max_text: int = Field(20_000, ge=1, description="most characters in a request")


FIELDS = Settings.model_fields


def load_settings(config: Path | str | None = None, **overrides: object) -> Settings:
    """`overrides` over the environment over the file: `config`, or settings.toml in the data folder."""
    arguments = {name: value for name, value in overrides.items() if value is not None}
    given = _checked(arguments, Message("the_arguments"))
    config = config or os.environ.get(PREFIX + "CONFIG")
    path = Path(config) if config else given.data / "settings.toml"
    if not (config or path.exists()):
        return given
    stored = _checked(table := _read(path), path)
    folders = {name: path.parent / getattr(stored, name) for name in table.keys() & {"models", "data"}}
    return stored.but(**folders | {name: getattr(given, name) for name in given.model_fields_set})


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(decode_text(path.read_bytes(), str(path)))
    except (OSError, ValueError) as error:
        raise BadInput("not_toml", path=path, cause=error) from error
    if (version := table.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise BadInput("file_newer", name=path, found=version, format=FORMAT)
    return {name.lower().replace("-", "_"): value for name, value in table.items()}


def _checked(values: dict[str, Any], origin: object) -> Settings:
    """`values` over the environment."""
    for name in values.keys() - FIELDS:
        raise BadInput("unknown_setting", name=name, origin=origin, **near_matches(name, FIELDS))
    try:
        return Settings(**values)
    except ValidationError as error:
        name = str((problem := error.errors()[0])["loc"][0])
        origin = origin if name in values else Message("the_environment")
        raise refusal(problem, FIELDS, Message("the_setting", name=name, origin=origin)) from None
