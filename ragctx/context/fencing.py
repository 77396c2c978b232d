"""Keep other people's text from posing as the prompt's own structure."""

import re

_INVISIBLE = re.compile(
    "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\ufeff\U000e0000-\U000e007f]"
)
# Our own tags, and the control tokens of chat templates. Opening with one class of characters lets
# the search skip quickly to each bracket.
_TAG = re.compile(
    r"[<＜\[](?i:(?<=\[)(?=/?INST\])"
    r"|(?<!\[)(?=[\s/／]{0,20}(?:passage|earlier|tool|system|s>|start_of_turn|end_of_turn)|[|｜]))"
)
_MAX_ATTRIBUTE = 200


def inert(text: str) -> str:
    """`text`, unable to open or close a tag."""
    return _TAG.sub("‹", _INVISIBLE.sub("", text))


def fence(tag: str, **attributes: object) -> tuple[str, str]:
    """An opening and a closing tag, without the attributes that are empty."""
    shown = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items() if value)
    return f"<{tag}{shown}>\n", f"\n</{tag}>\n"


def _attribute(value: object) -> str:
    line = " ".join(inert(str(value)).split()).replace('"', "'").replace(">", "›")
    return line if len(line) <= _MAX_ATTRIBUTE else "…" + line[-_MAX_ATTRIBUTE:]
