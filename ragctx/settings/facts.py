"""The schema of what a chat remembers about its user's situation."""

from pydantic import Field

from ragctx.settings.section import Section


class FactField(Section):
    description: str = ""
    aliases: tuple[str, ...] = ()
    pattern: str | None = None
    values: dict[str, tuple[str, ...]] = Field({})


def default_facts() -> dict[str, FactField]:
    return {}
