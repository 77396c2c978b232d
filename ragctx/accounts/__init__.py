"""Who the users are, how they log in, which collections each may read, and their drafts."""

from ragctx.accounts.drafts import Drafts
from ragctx.accounts.limits import Limits, SealedError
from ragctx.accounts.sessions import LoginError, Sessions, ThrottledError
from ragctx.accounts.users import Role, User, Users

__all__ = [
    "Drafts",
    "Limits",
    "LoginError",
    "Role",
    "SealedError",
    "Sessions",
    "ThrottledError",
    "User",
    "Users",
]
