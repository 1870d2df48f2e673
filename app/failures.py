"""Any exception as one of our own, for a caller of a server."""

import errno
import logging

from ..runtime.errors import Cancelled, DiskFull, SpeechError, Unavailable

log = logging.getLogger("cosyvoice_lite")


class Stalled(Cancelled):
    code = "stalled"


def explain(error: Exception) -> SpeechError:
    """One that nobody expected is logged, and its details stay there."""
    match error:
        case SpeechError():
            return error
        case ConnectionError():
            return Cancelled("cancelled")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return DiskFull("server_disk_full")
        case OSError():
            log.error("A file could not be used: %r", str(error))
            return Unavailable("unusable_file", cause=error.strerror)
    log.error("A request failed unexpectedly.", exc_info=error)
    return SpeechError("failed")
