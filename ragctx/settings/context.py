"""Settings for what the model gets to see."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ragctx.settings.section import AnyCase, Section

Mode = Literal["full", "window", "summary", "facts"]


class ContextSettings(Section):
    window: int = Field(4096, ge=512, le=10_000_000)
    """The model's window, in tokens."""
    reserve_output: int = Field(800, ge=16)
    """Tokens kept free for the answer. The rest of the window is the budget."""
    mode: Annotated[Literal["auto", Mode], AnyCase] = "auto"
    """How much history to show. auto picks each turn, by rules."""

    @model_validator(mode="after")
    def _leaves_room_for_a_question(self) -> Self:
        if self.budget < 256:
            raise ValueError("window must exceed reserve_output by at least 256 tokens")
        return self

    @property
    def budget(self) -> int:
        return self.window - self.reserve_output
