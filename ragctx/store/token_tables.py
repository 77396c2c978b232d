"""The table of the HTTP API's tokens."""

import sqlalchemy as sa

from ragctx.store.account_tables import users
from ragctx.store.chat_tables import Time
from ragctx.store.database import metadata

api_tokens = sa.Table(
    "api_tokens",
    metadata,
    # Of the token, so that a copy of the database lets nobody in. A token is too random to guess,
    # so the hash needn't be slow.
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("user", sa.ForeignKey(users.c.name, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("at", Time, nullable=False),
)
