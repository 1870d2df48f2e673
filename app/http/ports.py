"""Taking the HTTP port, with a clear error if it cannot be had."""

import errno
import socket

from ...runtime.errors import Unavailable


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket on each of the host's addresses, all on one port. Port 0 picks a free one."""
    sockets: list[socket.socket] = []
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        for family, _, _, _, address in dict.fromkeys(found):
            both = host == "::" and socket.has_dualstack_ipv6()
            try:
                place = (address[0], port, *address[2:])
                sockets.append(socket.create_server(place, family=family, dualstack_ipv6=both))
            except OSError as error:
                # "localhost" names ::1 even where IPv6 is off.
                if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                    raise
            else:
                port = sockets[0].getsockname()[1]
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Unavailable("port_in_use", port=port, host=host) from error
        raise Unavailable("cannot_listen", host=host, port=port, cause=error) from error
    if not sockets:
        raise Unavailable("not_our_address", host=host)
    return sockets


def url_of(sock: socket.socket) -> str:
    host, port, *_ = sock.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
