"""Documents and their passages."""

import uuid

import sqlalchemy as sa
from alembic import op

from ragctx.store.database import Json

revision = "0001"
down_revision = None


def upgrade() -> None:
    library = op.create_table(
        "library",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("embedder", sa.Text),
        sa.Column("english", sa.Boolean, nullable=False),
    )
    op.bulk_insert(library, [{"id": uuid.uuid4().hex, "revision": 0, "english": False}])
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("date", sa.Date),
        sa.Column("stamp", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, index=True),
        sa.Column("problem", sa.Text),
        sa.Column("acronyms", Json, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False, index=True),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.UniqueConstraint("collection", "folder", "source"),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("document", sa.Integer, sa.ForeignKey("documents.id"), nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("heading", sa.Text, nullable=False),
        sa.Column("page", sa.Integer),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False, index=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("document", "position"),
        sqlite_autoincrement=True,
    )
