"""What every request must pass, whoever sends it: its Host, its Origin and its size."""

import ipaddress
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1_000_000
MAX_UPLOAD_BYTES = 500_000_000

# Gradio needs inline and evaluated scripts. What matters is that nothing leaves for another host.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host.lower() == "localhost"


def host_name(authority: str) -> str:
    """`example.com`, of `Example.com:7860`."""
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


class Guard:
    """Keeps other sites from driving the server through a visitor's browser."""

    def __init__(
        self, app: ASGIApp, hosts: Callable[[], Collection[str]], uploads: Collection[str]
    ) -> None:
        self._app = app
        self._hosts = hosts
        self._uploads = uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, known = Headers(scope=scope), self._hosts()
        authority = headers.get("host", "").lower()
        name = host_name(authority)
        # Another site can point a name of its own at this machine, but never an address.
        if not (address_of(name) or name == "localhost" or name in known):
            return PlainTextResponse(
                f"This server doesn't answer to the name {name}. Add it to access.hosts.", 400
            )
        origin = headers.get("origin", f"//{authority}").lower().partition("//")[2]
        # A proxy may hand on the name without its port, or put the server's address in its place.
        proxied = host_name(origin) in known and ("x-forwarded-host" in headers or ":" not in authority)
        if origin != authority and not proxied:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("Send the body with a Content-Length.", 411)
        limit = MAX_UPLOAD_BYTES if scope["path"] in self._uploads else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) > limit:
            return PlainTextResponse(f"The request is over {limit:,} bytes. Send less.", 413)
        return None
