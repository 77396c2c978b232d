"""Which models serve a library, given its language and the settings."""

from ragctx.errors import SettingsError
from ragctx.settings import Settings
from ragctx.text import Language

EMBEDDERS: dict[Language, str] = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
RERANKERS: dict[Language, str] = {
    "en": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "zh": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}


def embedder_name(settings: Settings, recorded: str | None, language: Language | None) -> str:
    """The embedder on record, else the one in the settings, else the language's default."""
    wanted = settings.models.embedder
    if recorded and wanted and wanted != recorded:
        raise SettingsError(
            f"The library was embedded with {recorded}, but models.embedder is {wanted}. "
            "Run `ragctx reindex` to embed it again, or remove the setting."
        )
    return recorded or wanted or EMBEDDERS[language or "zh"]


def reranker_name(settings: Settings, language: Language | None) -> str:
    return settings.models.reranker or RERANKERS[language or "zh"]
