"""Stopping without cutting an answer short."""

import socket
from collections.abc import Callable

import anyio
import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Every open page holds one of these streams for as long as it is open.
_HEARTBEAT = "/gradio_api/heartbeat/"


class Heartbeats:
    """Middleware that can end the streams which never would by themselves."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open: set[anyio.CancelScope] = set()

    def end(self) -> None:
        for stream in self._open:
            stream.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope.get("path", "").startswith(_HEARTBEAT):
            await self._app(scope, receive, send)
            return
        is_open = False

        async def noting(message: Message) -> None:
            nonlocal is_open
            await send(message)
            is_open = message["type"] == "http.response.start" or message.get("more_body", False)

        with anyio.CancelScope() as stream:
            self._open.add(stream)
            try:
                await self._app(scope, receive, noting)
            finally:
                self._open.remove(stream)
        if is_open:
            await send({"type": "http.response.body"})


class DrainingServer(uvicorn.Server):
    """Told to stop, it takes no new connection, and gives the requests in hand time to finish."""

    def __init__(self, app: ASGIApp, drain_seconds: Callable[[], int]) -> None:
        self._heartbeats = Heartbeats(app)
        self._drain_seconds = drain_seconds
        config = uvicorn.Config(
            self._heartbeats,
            log_config=None,
            access_log=False,
            ws="none",
            # Who is local and who is a trusted proxy depends on the real peer's address.
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.config.timeout_graceful_shutdown = self._drain_seconds()
        self._heartbeats.end()
        await super().shutdown(sockets)
