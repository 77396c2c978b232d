"""SQL holds the truth; the vector and keyword indexes can always be rebuilt from it."""
