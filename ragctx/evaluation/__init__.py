"""Replaying labelled conversations, and measuring how they went."""
