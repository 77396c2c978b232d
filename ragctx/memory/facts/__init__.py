"""A chat's facts: finding their values in a message, and deciding what each one changes."""

from ragctx.memory.facts.ledger import edit_fact
from ragctx.memory.facts.rules import is_statement

__all__ = ["edit_fact", "is_statement"]
