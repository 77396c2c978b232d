"""Chats and their turns, users' profiles, and the audit log."""

import sqlalchemy as sa
from alembic import op

from ragctx.store.database import Json

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "chats",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", Json, nullable=False),
        sa.Column("closed", sa.Boolean, nullable=False),
        sa.Column("learned", sa.Integer, nullable=False),
        sa.Column("keepsake", Json),
        sa.UniqueConstraint("user", "agent", "name"),
        sa.Index("ix_chats_idle", "agent", "closed", "at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "chat", sa.Integer, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("message_id", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False, index=True),
        sa.Column("exchange", Json, nullable=False),
        sa.Column("record", Json, nullable=False),
        sa.UniqueConstraint("chat", "number"),
        sa.UniqueConstraint("chat", "message_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "profiles",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("entries", Json, nullable=False),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "chat",
            sa.Integer,
            sa.ForeignKey("chats.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False, index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("detail", Json, nullable=False),
    )
