"""Who the users are, how they log in, and which collections each may read."""

from ragctx.accounts.limits import Limits
from ragctx.accounts.sessions import LoginError, Sessions, ThrottledError
from ragctx.accounts.users import Role, User, Users

__all__ = ["Limits", "LoginError", "Role", "Sessions", "ThrottledError", "User", "Users"]
