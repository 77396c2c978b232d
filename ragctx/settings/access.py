"""Settings for who may reach the server."""

from ragctx.settings.section import Section


class AccessSettings(Section):
    pass
