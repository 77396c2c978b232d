"""From a conversation to the passages that bear on its latest question, within a deadline."""
