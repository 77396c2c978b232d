"""Expected failures, split by who must act. Each message names the cause and the remedy."""


class RagctxError(Exception):
    """The root of every failure that ragctx expects and can explain."""


class InputError(RagctxError):
    """The caller must change the question, path or argument."""


class SettingsError(RagctxError):
    """The administrator must change a setting."""


class ModelError(RagctxError):
    """A model could not be loaded, or did not answer."""


class StoreError(RagctxError):
    """The data folder could not be read or written."""


class EmptyLibraryError(StoreError):
    """There is nothing to search until the administrator ingests some documents."""
