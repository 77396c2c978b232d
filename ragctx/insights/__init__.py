"""What stored chats show: how answers were rated, what went unanswered, and what it cost."""
