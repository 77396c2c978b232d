"""What an administrator can set, and how it is loaded."""

from ragctx.settings.loading import changed, load_settings
from ragctx.settings.schema import Settings

__all__ = ["Settings", "changed", "load_settings"]
