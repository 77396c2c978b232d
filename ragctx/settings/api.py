"""Settings for the HTTP API's limits, and for stopping the server."""

from pydantic import Field

from ragctx.settings.section import Section


class ApiSettings(Section):
    requests_per_minute: int = Field(600, ge=1)
    """What one user may send to one server. Past it, they get 429."""
    max_requests: int = Field(100, ge=1, le=10_000)
    """Requests that one server holds at once, running or waiting. Past it, callers get 503."""
    wait_s: float = Field(10, gt=0, le=3600)
    """How long a request may wait for a free core before it gets 503."""
    drain_s: int = Field(30, ge=1, le=3600)
    """How long the requests in hand may take once the server is told to stop. Read at its start."""
