"""The audit log: each turn's mode, each change to a fact, and each version of a summary."""

import datetime
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from ragctx.memory.state import ChatState, now
from ragctx.store.chat_tables import audit

Kind = Literal["mode", "fact", "summary", "undo"]


@dataclass(frozen=True)
class AuditEntry:
    at: datetime.datetime
    turn: int
    kind: Kind
    detail: dict[str, Any]


def log(connection: sa.Connection, chat: int, turn: int, kind: Kind, **detail: Any) -> None:
    values = {"chat": chat, "turn": turn, "at": now(), "kind": kind, "detail": detail}
    connection.execute(audit.insert(), values)


def log_changes(connection: sa.Connection, chat: int, before: ChatState, after: ChatState) -> None:
    turn = len(after.exchanges)
    known = {(fact.name, fact.version) for fact in before.facts}
    for fact in after.facts:
        if (fact.name, fact.version) not in known:
            detail = fact.model_dump(mode="json", exclude={"turn", "at"})
            log(connection, chat, turn, "fact", **detail)
    if after.summary.version != before.summary.version:
        log(connection, chat, turn, "summary", **after.summary.model_dump(mode="json"))


def entries(connection: sa.Connection, chat: int) -> list[AuditEntry]:
    query = sa.select(audit.c.at, audit.c.turn, audit.c.kind, audit.c.detail)
    rows = connection.execute(query.where(audit.c.chat == chat).order_by(audit.c.id))
    return [AuditEntry(*row) for row in rows]


def prune(connection: sa.Connection, days: float) -> None:
    old = sa.select(audit.c.id).where(audit.c.at < now() - datetime.timedelta(days=days))
    # Rows that another writer is deleting are skipped: waiting for them could deadlock.
    connection.execute(audit.delete().where(audit.c.id.in_(old.with_for_update(skip_locked=True))))
