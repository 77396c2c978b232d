"""The HTTP server: one FastAPI app, on uvicorn."""

import signal
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from ui.guard import Guard, is_loopback
from ui.site import Site
from ui.web import UPLOAD_PATH, web_app

# Open pages hold their streams for ever, so stopping can't wait for them all.
_DRAIN_SECONDS = 2


def create_app(site: Site, host: str = "localhost") -> FastAPI:
    web = web_app(site)
    app = FastAPI(openapi_url=None, lifespan=lambda _: web.router.lifespan_context(web))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    # Last, because it takes every path. Routes above it do their own authentication.
    app.mount("/", web)
    own = [] if is_loopback(host) else [host.lower(), socket.gethostname().lower()]
    app.add_middleware(
        Guard, hosts=lambda: [*own, *site.file.current.access.hosts], uploads=[UPLOAD_PATH]
    )
    return app


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        # Who is local and who is a trusted proxy depends on the real peer's address.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Returns after Ctrl-C or SIGTERM, so that the caller can close the indexes cleanly."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])
