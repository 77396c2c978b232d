"""Collections that only some groups may read."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from ragctx.accounts.users import User, group_names
from ragctx.store.account_tables import collection_limits
from ragctx.store.database import Database
from ragctx.store.tables import documents
from ragctx.turn import Turn


class Limits:
    """Read afresh on every call, so that a change holds from the next turn on."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def groups(self) -> dict[str, frozenset[str]]:
        """Each limited collection's groups."""
        with self._database.read() as connection:
            rows = connection.execute(collection_limits.select())
            return {collection: frozenset(groups) for collection, groups in rows}

    def limit(self, collection: str, groups: Iterable[str]) -> frozenset[str]:
        """No groups opens it to everyone. It may be limited before it has any documents."""
        names = group_names(groups)
        row = collection_limits.c.collection == collection
        with self._database.write() as connection:
            connection.execute(collection_limits.delete().where(row))
            if names:
                values = {"collection": collection, "groups": sorted(names)}
                connection.execute(collection_limits.insert(), values)
        return names

    def forbidden(self, user: User) -> set[str]:
        """Nothing, for an administrator, who could lift any limit."""
        if user.is_admin:
            return set()
        return {name for name, groups in self.groups().items() if not groups & user.groups}

    def readable(self, user: User, wanted: Collection[str] = ()) -> list[str]:
        """The collections to search for this user: of those `wanted`, if any are."""
        query = sa.select(documents.c.collection).where(~documents.c.deleted).distinct()
        with self._database.read() as connection:
            names = set(connection.scalars(query)) - self.forbidden(user)
        return sorted(names.intersection(wanted or names))

    def seals(self, user: User, turns: Iterable[Turn]) -> bool:
        """Whether a chat drew on a collection that its user has since lost.

        Its answers, and every later prompt, carry that text on, so all of it is withheld.
        """
        forbidden = self.forbidden(user)
        return any(passage.collection in forbidden for turn in turns for passage in turn.passages)
