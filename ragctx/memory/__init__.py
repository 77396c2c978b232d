"""What a chat knows: its exchanges, facts, summary and topics, and its user's profile."""
