"""Cited answers over a library of handbooks, from a context that can always show why."""
