"""What a user should know of a model that was just installed."""

from collections.abc import Iterator

from ...runtime.messages import Message
from ...runtime.model import Model
from .recipes import exporter


def remarks(model: Model) -> Iterator[Message]:
    declared = exporter(model.engine)
    if name := declared.variants.get(model.variant or ""):
        weights = {each for file, each in model.sources.items() if file.endswith((".pt", ".safetensors"))}
        weights.discard(model.sources.get("spk2info.pt", ""))
        yield Message("published" if weights <= set(declared.published) else "fine_tune", name=name)
    yield from declared.remarks(model)
    for kind, qualities in model.solvers.items():
        for quality, record in qualities.items():
            code = "fitted_steps" if "weights" in record else "plain_steps"
            values = {name: record[name] for name in record.keys() & {"steps", "decibels", "least"}}
            yield Message(code, voices=Message(f"voices.{kind}"), quality=quality, **values)
