"""Have a model fill in the facts that the rules left empty."""

from pydantic import BaseModel, TypeAdapter

from ragctx.memory import phrases
from ragctx.memory.facts.ledger import Schema, known_value, record
from ragctx.memory.facts.values import as_value
from ragctx.memory.facts.wording import EDGE_CHARACTERS
from ragctx.memory.state import ChatState
from ragctx.memory.structured import ask_json
from ragctx.models.protocols import ChatModel
from ragctx.settings.facts import FactField
from ragctx.text import letters

# The answer waits for this call. Longer suits slow servers, and delays every turn on a stalled one.
_TIMEOUT_S = 10
_REPLY_TOKENS = 300
_INSTRUCTION = """\
Read the user's message and fill in these fields about the user's own case:
{fields}
Reply with one JSON object that has each field's name as a key. For a field that the message \
states, give {{"value": "...", "quote": "the exact words that state it"}}. For any other field, \
give null. Never guess."""


class _Finding(BaseModel, coerce_numbers_to_str=True):
    value: str | None
    quote: str | None


_FINDINGS = TypeAdapter(dict[str, _Finding | None])


def refine(state: ChatState, schema: Schema, model: ChatModel) -> ChatState:
    """Never overwrites, and never overrules what the rules decided about this message."""
    message = state.exchanges[-1].question
    decided = {fact.name for fact in state.facts if fact.message_id == message.id}
    decided |= {note.partition(" = ")[0] for note in state.ignored}
    empty = {n: f for n, f in schema.items() if n not in decided and not known_value(state, n)}
    if not empty or not phrases.substance(message.content):
        return state
    fields = "\n".join(_describe(name, field) for name, field in empty.items())
    instruction, text = _INSTRUCTION.format(fields=fields), message.content[: 2 * EDGE_CHARACTERS]
    findings = ask_json(
        model, instruction, text, _FINDINGS, limit=_REPLY_TOKENS, timeout_s=_TIMEOUT_S
    )
    for name, finding in (findings or {}).items():
        if name in empty and finding and (value := _supported(finding, empty[name], text)):
            state = record(state, schema, name, value, "stated", message, "model")
    return state


def _describe(name: str, field: FactField) -> str:
    if field.values:
        return f"- {name}: {field.description} (one of: {', '.join(field.values)})"
    return f"- {name}: {field.description}" + (f" (like {field.pattern})" if field.pattern else "")


def _supported(finding: _Finding, field: FactField, text: str) -> str | None:
    value = as_value(field, finding.value or "")
    # An enumeration's key stands for the user's words; any other value must be those words.
    evidence = letters((finding.quote if field.values else value) or "")
    return value if evidence and evidence in letters(text) else None
