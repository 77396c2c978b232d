"""Answers that are sent as they come, as server-sent events."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from ragctx.errors import RagctxError
from ui.api.errors import refusal_for

MEDIA_TYPE = "text/event-stream"
# For a route's entry in the OpenAPI document.
MAY_STREAM: dict[int | str, dict[str, Any]] = {200: {"content": {MEDIA_TYPE: {}}}}

log = logging.getLogger(__name__)


def event(data: str) -> str:
    return f"data: {data}\n\n"


def event_stream(events: AsyncIterator[object]) -> Response:
    """Each event as JSON, then `[DONE]`. A failure is too late for a status, so it is an event."""

    async def lines() -> AsyncIterator[str]:
        try:
            async for each in events:
                yield event(to_json(each).decode())
        except Exception as error:
            if not isinstance(error, RagctxError | ClientDisconnect):
                log.exception("A stream failed.")
            yield event(refusal_for(error).json())
        else:
            yield event("[DONE]")

    # nginx would otherwise hold the events back until it has a buffer full.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(lines(), headers=headers, media_type=MEDIA_TYPE)
