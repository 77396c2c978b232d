"""The layers of a prompt, and how the budget is shared between them."""

from typing import Literal, NamedTuple

from ragctx.settings.context import Preset

# In the prompt's order: stable text first, so that a server can cache the prefix.
Layer = Literal[
    "rules",
    "profile",
    "facts",
    "summary",
    "recent",
    "task",
    "recalled",
    "passages",
    "tools",
    "question",
]

# Who gives way first when the budget is short.
SHEDDING_ORDER: tuple[Layer, ...] = (
    "summary",
    "recalled",
    "passages",
    "recent",
    "tools",
    "task",
    "profile",
    "facts",
)


class Share(NamedTuple):
    """Percentages of the budget. A layer may borrow from its floor up to its cap."""

    floor: int
    cap: int


# Each preset's floors add up to 100.
PRESETS: dict[Preset, dict[Layer, Share]] = {
    "handbook": {
        "rules": Share(6, 100),
        "profile": Share(2, 10),
        "facts": Share(3, 20),
        "summary": Share(6, 15),
        "recent": Share(14, 60),
        "task": Share(3, 15),
        "recalled": Share(10, 75),
        "passages": Share(48, 90),
        "tools": Share(4, 50),
        "question": Share(4, 100),
    },
    # 20 persistent, 30 for the chat, 30 for the task and its recent turns, 20 for the turn.
    "task": {
        "rules": Share(14, 100),
        "profile": Share(6, 15),
        "facts": Share(10, 30),
        "summary": Share(12, 25),
        "recalled": Share(8, 40),
        "recent": Share(20, 60),
        "task": Share(10, 30),
        "passages": Share(8, 50),
        "tools": Share(8, 60),
        "question": Share(4, 100),
    },
    "chat": {
        "rules": Share(6, 100),
        "profile": Share(4, 15),
        "facts": Share(5, 20),
        "summary": Share(12, 25),
        "recent": Share(30, 80),
        "task": Share(3, 15),
        "recalled": Share(20, 80),
        "passages": Share(14, 60),
        "tools": Share(2, 40),
        "question": Share(4, 100),
    },
}
