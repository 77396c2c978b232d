"""The pieces that come from earlier turns: shown, summarised or recalled."""

from collections.abc import Iterator, Sequence
from typing import get_args

from ragctx.context.draft import MESSAGE_TOKENS, Draft, Piece, leading_sentences
from ragctx.context.fencing import inert
from ragctx.memory.facts.ledger import Schema, former_values, is_outdated
from ragctx.memory.recall import Recollection, recall, recall_chats
from ragctx.memory.state import ChatState, Exchange, Message, Note, Part
from ragctx.memory.summary.merging import LIMITS, notes_through
from ragctx.memory.summary.notes import shorten
from ragctx.text import letters, sentences, terms

# A longer message is a pasted wall of text, and is clipped to this when room is short.
WALL_TOKENS = 300
# Recall may spend this share of what the older turns would cost: the longer a chat, the less sure
# that the best few hits hold the answer. More recalls more, and saves less.
RECALL_SHARE = 0.15
MIN_RECALL_TOKENS = 120
_MAX_CANDIDATES = 150


def cost(exchanges: Sequence[Exchange], draft: Draft) -> int:
    """What these turns take when sent whole."""
    counter = draft.counter
    return sum(m.tokens(counter) + MESSAGE_TOKENS for e in exchanges for m in e.messages)


def add_recent(draft: Draft, window: Sequence[Exchange]) -> None:
    """Adds the newest turns, up to where not even clipping could make room for more."""
    room = 2 * draft.budget
    for exchange in reversed(window):
        if room < 0:
            break
        for message in exchange.messages:
            is_question = message is exchange.question
            piece = Piece(
                "recent",
                _name(exchange.number, message),
                inert(message.content),
                closing="",
                position=exchange.number + (0 if is_question else 0.5),
                essential=exchange is window[-1],
                turn=exchange.number,
                role="user" if is_question else "assistant",
            )
            draft.add(piece, message.tokens(draft.counter))
            room -= min(message.tokens(draft.counter), WALL_TOKENS) + MESSAGE_TOKENS


def add_summary(draft: Draft, state: ChatState, schema: Schema, whole: bool) -> None:
    """Without `whole`, only the lasting constraints, which hold in any mode that `auto` picks."""
    shown, turn = _shown_turns(draft), len(state.exchanges)
    for note in notes_through(state, turn - 1, schema):
        if whole or note.part == "constraints":
            piece = Piece(
                "summary",
                f"summary note on turn {note.turn} ({note.part})",
                f"- {_labelled(draft, note)}",
                position=get_args(Part).index(note.part) + note.turn / turn,
                rank=note.turn / turn - list(LIMITS).index(note.part),
                turn=note.turn,
            )
            if note.turn in shown:
                draft.stand_ins[note.turn].append(piece)
            else:
                draft.add(piece)


def add_topic(draft: Draft, state: ChatState, schema: Schema) -> None:
    """Says what the current topic is, once the recent turns no longer do."""
    topic = state.exchanges[-1].understanding.topic
    turns = _turns_of(topic, state.exchanges[:-1])
    if not turns or turns[0].number in _shown_turns(draft):
        return
    number, question = turns[0].number, shorten(turns[0].question.content)
    if not is_outdated(question, number, former_values(state, schema)):
        text = draft.words["topic"].format(turn=number, question=inert(question))
        draft.add(Piece("task", "the topic's opening", text, position=-1, turn=number))


def add_recalled(draft: Draft, state: ChatState, schema: Schema, older_tokens: int) -> None:
    question = state.exchanges[-1].question
    shown, former = _shown_turns(draft), former_values(state, schema)
    room = min(max(RECALL_SHARE * older_tokens, MIN_RECALL_TOKENS), draft.cap("recalled"))
    seen = {letters(question.content)}
    for rank, found in zip(range(0, -_MAX_CANDIDATES, -1), _candidates(state, shown), strict=False):
        text = found.message.content
        if is_outdated(text, found.turn, former):
            text = "".join(s for s in sentences(text) if not is_outdated(s, found.turn, former))
        if found.message.tokens(draft.counter) > WALL_TOKENS:
            text = _excerpt(text, question, draft)
        if not text.strip() or letters(text) in seen:
            continue
        seen.add(letters(text))
        piece = _recalled(draft, found, text, rank)
        if found.turn in shown:
            draft.stand_ins[found.turn].append(piece)
            continue
        tokens = draft.counter.count(piece.text)
        if draft.layers["recalled"] and tokens > room and not found.resumes:
            break
        draft.add(piece, tokens)
        room -= 0 if found.resumes else tokens


def add_earlier_chats(draft: Draft, state: ChatState) -> None:
    for rank, chat in enumerate(recall_chats(state)):
        lines = [draft.words["fact"].format(name=n, value=v) for n, v in chat.facts.items()]
        lines += [f"- {_labelled(draft, note)}" for note in chat.notes]
        text = draft.words["earlier_chat"].format(date=chat.at.date(), text="\n".join(["", *lines]))
        what = f"the summary of a chat of {chat.at.date()}"
        draft.add(Piece("recalled", what, inert(text), position=-1 - rank, rank=1 / (1 + rank)))


def _candidates(state: ChatState, shown: set[int]) -> Iterator[Recollection]:
    """Where a suspended topic left off, then whatever the search finds."""
    *earlier, latest = state.exchanges
    turns = _turns_of(latest.understanding.topic, earlier)
    if latest.understanding.move == "return" and turns and turns[-1].number not in shown:
        for message in turns[-1].messages:
            yield Recollection(turns[-1].number, message, resumes=True)
    yield from recall(earlier, latest.question)


def _recalled(draft: Draft, found: Recollection, text: str, rank: int) -> Piece:
    role, turn = found.message.role, found.turn
    line = draft.words["said"].format(role=draft.words["roles"][role], turn=turn, text=text.strip())
    return Piece(
        "recalled",
        f"{_name(turn, found.message)}, recalled",
        inert(line),
        position=turn + (0 if role == "user" else 0.5),
        rank=rank,
        turn=turn,
        role="user" if role == "user" else "assistant",
    )


def _excerpt(text: str, question: Message, draft: Draft) -> str:
    """The part of a wall of text that starts at the sentence closest to the question."""
    parts = sentences(text)
    matches = [len(question.terms.keys() & terms(part)) for part in parts]
    start = matches.index(max(matches)) if matches else 0
    return leading_sentences("".join(parts[start:]), WALL_TOKENS, draft.counter)


def _turns_of(topic: int, exchanges: Sequence[Exchange]) -> list[Exchange]:
    return [
        e for e in exchanges if e.understanding.topic == topic and e.understanding.move != "aside"
    ]


def _shown_turns(draft: Draft) -> set[int]:
    return {piece.turn for piece in draft.layers["recent"]}


def _labelled(draft: Draft, note: Note) -> str:
    return f"{draft.words['parts'][note.part]}: {inert(note.text)}"


def _name(turn: int, message: Message) -> str:
    return f"turn {turn}'s {'question' if message.role == 'user' else 'reply'}"
