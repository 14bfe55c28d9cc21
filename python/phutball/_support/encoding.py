"""How positions are shown to a network."""

from typing import Literal, TypedDict

Frame = Literal["mover", "ball"]


class Encoding(TypedDict):
    """The keywords that choose it, which `Position.observation` and `Batch` take as they are."""

    features: Literal["jumps"] | None
    frame: Frame
