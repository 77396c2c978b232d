"""Bytes into text, and text that any store can hold."""


def decode(data: bytes) -> str:
    """The text in `data`, in whichever encoding it was saved. Binary data is a UnicodeError."""
    import chardet

    return data.decode(chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8")


def storable_text(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate."""
    return text.replace("\0", "").encode(errors="replace").decode()
