"""The application on a socket."""

from __future__ import annotations

import socket
from ipaddress import ip_address

import uvicorn

from sketchsql.data.errors import InputError
from sketchsql.interfaces.web.app import Lanes, create_app
from sketchsql.interfaces.web.desk import Desk
from sketchsql.interfaces.web.guards import Access

_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class WebServer(uvicorn.Server):
    """`run([listener])` serves until a signal comes or `should_exit` is set. It logs no request."""

    def __init__(self, desk: Desk, access: Access) -> None:
        self._lanes = Lanes()
        config = uvicorn.Config(
            create_app(desk, access, self._lanes),
            ws="none",
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._lanes.stop()
        await super().shutdown(sockets)
