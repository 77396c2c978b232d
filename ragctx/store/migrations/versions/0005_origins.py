"""The paths that each collection was ingested from."""

import sqlalchemy as sa
from alembic import op

from ragctx.store.database import Json

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "origins",
        sa.Column("collection", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("exclude", Json, nullable=False),
    )
