"""Users and their logins, collections' groups, ratings, drafts and conversations files."""

import sqlalchemy as sa
from alembic import op

from ragctx.store.database import Json

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "users",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("password", sa.Text),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("groups", Json, nullable=False),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column(
            "user",
            sa.Text,
            sa.ForeignKey("users.name", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("expires", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
    op.create_table(
        "collection_limits",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("groups", Json, nullable=False),
    )
    op.create_table(
        "ratings",
        sa.Column(
            "turn", sa.Integer, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("helpful", sa.Boolean, nullable=False),
        sa.Column("comment", sa.Text, nullable=False),
    )
    op.create_table(
        "drafts",
        sa.Column("author", sa.Text, primary_key=True),
        sa.Column("changes", Json, nullable=False),
    )
    op.create_table(
        "conversation_files",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("conversations", Json, nullable=False),
    )
