"""The machine's speaker, through whichever player the system has."""

import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress

from ...runtime.errors import BadInput, SpeechError

# Each takes bare 16-bit mono samples, and so starts without looking for a format. aplay comes first: it
# reaches PulseAudio or PipeWire where they run, and the sound card where they do not.
PLAYERS = {
    "aplay": "-q -t raw -f S16_LE -c 1 -r {rate}",
    "paplay": "--raw --format=s16le --channels=1 --rate={rate}",
    "play": "-q -t raw -e signed -b 16 -L -c 1 -r {rate} -",
    "ffplay": "-v error -nodisp -autoexit -probesize 32 -f s16le -sample_rate {rate} -i -",
}


def find_player() -> str:
    if player := next(filter(shutil.which, PLAYERS), None):
        return player
    raise BadInput("no_player", players=", ".join(PLAYERS))


def play(player: str, pieces: Iterable[bytes], rate: int) -> None:
    """Returns once all has been heard."""
    command = [player, *PLAYERS[player].format(rate=rate).split()]
    heard = False
    with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.stdin
        for piece in pieces:
            process.stdin.write(piece)
            process.stdin.flush()
        heard = True
    if process.wait() or not heard:
        raise SpeechError("player_failed", player=player)
