"""Who may talk to the server, and what a browser may do with its replies."""

from __future__ import annotations

import re
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sketchsql.data.errors import InputError
from sketchsql.interfaces.web.messages import problem

MAX_BODY_BYTES = 64 * 1024
BODY_TOO_LARGE = f"The request's body is over the limit of {MAX_BODY_BYTES:,} bytes."

_TOKEN = re.compile(r"[\w.~+/=-]{16,}", re.ASCII)
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?", re.ASCII)
_REPLY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """By default, this machine alone, with no token."""

    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    """Host names to answer to, besides localhost."""
    is_public: bool = False

    @classmethod
    def for_host(cls, host: str, token: str | None = None, names: Iterable[str] = ()) -> Access:
        """Makes up a token if none is given and other machines may get in, directly or through a proxy."""
        if token is not None and not _TOKEN.fullmatch(token):
            raise InputError("A token is at least 16 characters long, from letters, digits and . _ ~ + / = -")
        known = {name.lower() for name in names}
        if not known and _is_loopback(host):
            return cls(token)
        if is_public := not _is_loopback(host):
            known |= {host.lower(), socket.gethostname().lower()}
        return cls(token or secrets.token_urlsafe(24), frozenset(known), is_public)

    def answers_to(self, host_header: str) -> bool:
        """A name of someone else's may have been pointed at us. A bare address cannot have been."""
        if not (match := _HOST.fullmatch(host_header)):
            return False
        host = match["address"] or match["name"]
        return _is_loopback(host) or host in self.names or (self.is_public and _address(host) is not None)

    def accepts(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self.token.encode())
        )


class Guard:
    """Wraps the whole application, so that no reply goes out unchecked or without the headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope["path"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        if not self._access.answers_to(host):
            return problem(403, "This server does not answer to that Host. See serve's --allow-host.")
        # The page and the API's description are the same for every database. All else is closed.
        is_open = path in ("/", "/openapi.json") or path.startswith("/static/")
        own = (f"http://{host}", f"https://{host}")
        is_embedded = not is_open and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_embedded or headers.get("origin", own[0]).lower() not in own:
            return problem(403, "This server takes no requests from other sites' pages.")
        if not is_open and not self._access.accepts(headers.get("authorization", "")):
            message = "This server needs its token: open the link that it printed, or send a Bearer token."
            return problem(401, message, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return problem(413, BODY_TOO_LARGE)
        return None


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"
