"""The stateful side of the context engine: stored chats and their users' profiles."""

from ragctx.chats.chats import ChatListing, Chats
from ragctx.store.chats import ChatKey

__all__ = ["ChatKey", "ChatListing", "Chats"]
