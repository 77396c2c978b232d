"""Ticks, crosses and signs that Office stores as letters in a picture font."""

# Office may move a picture font's characters up by this much, into the private use area.
_PRIVATE = 0xF000
# Those that change what a rule means, rather than decorate it.
_PICTURES = {
    "wingdings": ("üûþý¨oqàèßçln§", "✓✗☑☒☐☐☐→→←←●■▪"),
    "wingdings 2": ("POQRST£", "✓✗☒☑☒☒☐"),
    "webdings": ("ar", "✓✗"),
    "symbol": ("£³¹»<>=+-±´¸°%®Ö·m", "≤≥≠≈<>=+-±×÷°%→√•μ"),
}
_TABLES = {
    font: {
        offset + ord(stored): seen
        for stored, seen in zip(*characters, strict=True)
        for offset in (0, _PRIVATE)
    }
    for font, characters in _PICTURES.items()
}


def in_font(text: str, font: str | None) -> str:
    """The text as this font draws it."""
    table = _TABLES.get((font or "").lower())
    return text.translate(table) if table else text
