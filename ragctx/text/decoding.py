"""Bytes into text."""


def decode(data: bytes) -> str:
    """The text in `data`, in whichever encoding it was saved. Binary data is a UnicodeError."""
    import chardet

    return data.decode(chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8")
