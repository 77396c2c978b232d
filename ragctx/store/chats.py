"""A chat's state as rows: one for the chat, and one for each turn."""

import json
import threading
import uuid
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ragctx.memory.state import ChatState, Exchange, now
from ragctx.store.chat_tables import chats, insert_if_absent, turns

# Exchanges kept in memory over all chats, at about 10 kB each. A chat that isn't among them is read
# from SQL again on its next turn.
CACHED_EXCHANGES = 20_000

_HEAD = {"facts", "ignored", "summary", "tools"}

Row = sa.Row[Any]


@dataclass(frozen=True)
class ChatKey:
    """Agents that serve one user share that user's profile, but not their chats."""

    user: str
    chat: str
    agent: str = ""


def matching(key: ChatKey) -> sa.ColumnElement[bool]:
    return sa.and_(chats.c.user == key.user, chats.c.agent == key.agent, chats.c.name == key.chat)


def find(connection: sa.Connection, key: ChatKey, *, lock: bool = False) -> Row | None:
    query = chats.select().where(matching(key))
    return connection.execute(query.with_for_update() if lock else query).first()


def find_or_create(connection: sa.Connection, key: ChatKey) -> Row:
    """The chat's row, locked."""
    while not (row := find(connection, key, lock=True)):
        names = {"user": key.user, "agent": key.agent, "name": key.chat}
        empty = {"title": "", "version": "", "state": {}, "closed": False, "learned": 0}
        insert_if_absent(connection, chats, at=now(), **names, **empty)
    return row


def update(connection: sa.Connection, chat: int, state: ChatState, **columns: Any) -> None:
    """Stores all but the exchanges, as a new version."""
    head = state.model_dump(mode="json", include=_HEAD)
    values = {"state": head, "version": uuid.uuid4().hex, **columns}
    connection.execute(chats.update().where(chats.c.id == chat).values(values))


def add_turn(
    connection: sa.Connection, chat: int, exchange: Exchange, record: dict[str, Any]
) -> None:
    values = {
        "chat": chat,
        "number": exchange.number,
        "message_id": exchange.question.id,
        "at": now(),
        "exchange": exchange.model_dump(mode="json"),
        "record": record,
    }
    connection.execute(turns.insert(), values)


@dataclass(frozen=True)
class _Known:
    version: str
    exchanges: tuple[Exchange, ...]


class StateReader:
    """Reads a chat's state, and from SQL only the turns that it has not read before."""

    def __init__(self) -> None:
        self._known: OrderedDict[int, _Known] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def read(self, connection: sa.Connection, row: Row) -> ChatState:
        known = self._known.get(row.id)
        exchanges = known.exchanges if known else ()
        if not known or known.version != row.version:
            exchanges = self._caught_up(connection, row.id, exchanges)
        self._remember(row.id, _Known(row.version, exchanges))
        head = ChatState.model_validate(row.state)
        return head.model_copy(update={"exchanges": exchanges, "version": row.version})

    def forget(self, chat: int) -> None:
        self._remember(chat, None)

    @staticmethod
    def _caught_up(
        connection: sa.Connection, chat: int, known: tuple[Exchange, ...]
    ) -> tuple[Exchange, ...]:
        def after(number: int) -> tuple[Exchange, ...]:
            query = sa.select(turns.c.exchange).where(turns.c.chat == chat, turns.c.number > number)
            stored = connection.scalars(query.order_by(turns.c.number))
            return tuple(Exchange.model_validate_json(json.dumps(data)) for data in stored)

        # Turns only ever leave from the end, so if the last known one still stands, all do.
        newer = after(len(known) - 1)
        if not known or newer[:1] == known[-1:]:
            return known[:-1] + newer
        return after(0)

    def _remember(self, chat: int, known: _Known | None) -> None:
        with self._lock:
            if old := self._known.pop(chat, None):
                self._size -= len(old.exchanges) + 1
            if known:
                self._known[chat] = known
                self._size += len(known.exchanges) + 1
            while self._size > CACHED_EXCHANGES and len(self._known) > 1:
                self._size -= len(self._known.popitem(last=False)[1].exchanges) + 1
