"""The board and the encoding that a model was made for."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Literal, Self

from phutball._native import Position, Rules
from phutball._support.encoding import Encoding, Frame

KEY = "phutball"
"""That of our entry in the file's `metadata_props`, and the `producer_name` of our exports."""
FORMAT = 1


@dataclasses.dataclass(frozen=True)
class Metadata:
    rules: Rules
    features: Literal["jumps"] | None
    frame: Frame

    @classmethod
    def checked(
        cls, rules: Rules | str | None, features: Literal["jumps"] | None, frame: Frame
    ) -> Self:
        start = Position(rules=rules)
        start.observation(features=features, frame=frame)
        return cls(start.rules, features, frame)

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            if (version := stored["format"]) <= FORMAT:
                return cls.checked(
                    Rules.parse(stored["rules"]), stored["features"], stored["frame"]
                )
        except (ValueError, TypeError, KeyError, RecursionError):
            raise ValueError(
                f"has the metadata {text[:100]!r}, where it needs JSON with a format, rules, "
                "features and a frame"
            ) from None
        raise ValueError(
            f"has metadata in format {version} from a newer phutball; upgrade to read it"
        )

    @classmethod
    def guessed(
        cls,
        shape: Sequence[int | None],
        rules: Rules | None,
        features: Literal["jumps"] | None,
        frame: Frame | None,
    ) -> Self:
        """For a file that has none, from the options and the shape of its observations."""
        planes, rows, cols = shape
        try:
            rules = rules or Rules.parse(f"{rows}x{cols}")
        except ValueError:
            raise ValueError(
                f"takes observations of shape {shape_text(shape)}, which tells no board. They must "
                "be (B, planes, rows, cols); if the board's size is free, give rules="
            ) from None
        with_jumps = cls(rules, "jumps", frame or "mover")
        if features or planes == with_jumps.shape[0]:
            return with_jumps
        return dataclasses.replace(with_jumps, features=None)

    def agreeing(
        self, rules: Rules | None, features: Literal["jumps"] | None, frame: Frame | None
    ) -> Self:
        """With a user's options, of which only the rules' own option may differ."""
        if rules and not is_same_board(rules, self.rules):
            raise ValueError(f"was made for {self.rules}, not {rules}")
        for option, given in (("features", features), ("frame", frame)):
            if given not in (None, made := getattr(self, option)):
                raise ValueError(f"was made for {option}={made!r}, not {given!r}")
        return dataclasses.replace(self, rules=rules or self.rules)

    @property
    def text(self) -> str:
        return json.dumps({"format": FORMAT, "rules": str(self.rules), **self.encoding})

    @property
    def encoding(self) -> Encoding:
        return Encoding(features=self.features, frame=self.frame)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of one observation."""
        return Position(rules=self.rules).observation(**self.encoding).shape


def shape_text(row: Sequence[int | None]) -> str:
    """A batch's shape, given that of a row."""
    return f"(B, {', '.join('any' if size is None else str(size) for size in row)})"


def is_same_board(one: Rules, other: Rules) -> bool:
    """A network can play under either rule option, since the masks tell it what is legal."""
    return (one.rows, one.cols) == (other.rows, other.cols)
