"""A chat's rolling summary: notes are taken from a batch of turns, then merged into it."""
