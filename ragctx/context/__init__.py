"""Layers and a budget in, messages and a trace out. Nothing here has a side effect."""
