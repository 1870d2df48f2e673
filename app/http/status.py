"""For supervisors and monitors: alive, able to speak, and Prometheus metrics."""

from fastapi import APIRouter, Request, Response
from prometheus_client.exposition import choose_encoder

from ...runtime.errors import Unavailable
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices.selection import nothing_to_speak_with
from ..tasks.installs import Installing
from .speaking import service_of

router = APIRouter()


class Warming(Unavailable):
    code = "warming"
    retry_after = 1  # seconds


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@router.head("/ready", include_in_schema=False)
@router.get("/ready")
def ready(http: Request) -> dict[str, str]:
    """200 when a voice can speak; else 503, with the reason."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    if not synthesizer.voices():
        if news := service_of(http).installer.news():
            raise Installing(news[0].then(*news[1:]))
        raise nothing_to_speak_with(synthesizer.models)
    if http.app.state.warming:
        raise Warming("warming")
    return {"status": "ready"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(http: Request) -> Response:
    """Counts and timings in Prometheus's format."""
    encode, media_type = choose_encoder(http.headers.get("accept", ""))
    return Response(encode(http.app.state.metrics.registry), media_type=media_type)
