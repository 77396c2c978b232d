"""Writing a row that may exist already, alike in SQLite and PostgreSQL."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite


def insert_if_absent(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Of two writers that create one row at once, neither fails."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(insert(table).values(**values).on_conflict_do_nothing())


def put(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Adds a row or replaces it. Of two writers at once, the later wins and neither fails."""
    (key,) = table.primary_key
    insert_if_absent(connection, table, **values)
    connection.execute(table.update().where(key == values[key.name]).values(values))
