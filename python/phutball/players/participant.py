"""A player as a job stores it. Reading one opens no file and runs no user's code."""

import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from phutball.players.fingerprint import Fingerprint
from phutball.players.identity import Identity, name_in
from phutball.players.kinds import Player, traits
from phutball.players.text import is_model, is_source, parse, parse_stored

KEYS = {"names", "players", "player_versions", "versions", "fingerprints"}
"""The settings of a job that describe its players."""


@dataclasses.dataclass(frozen=True)
class Participant:
    name: str
    text: str
    play_version: int = 1
    version: str | None = None
    """The user's word for which code or weights its function had."""
    fingerprint: Fingerprint | None = None

    @classmethod
    def of(cls, name: str, player: Player) -> Self:
        own = traits(player)
        return cls(name, own.text, own.play_version, own.version)

    @classmethod
    def all_in(cls, settings: dict[str, Any]) -> list[Self]:
        prints = settings.get("fingerprints", {})
        return [
            cls(
                name,
                text,
                settings.get("player_versions", {}).get(text.partition(":")[0], 1),
                settings.get("versions", {}).get(name),
                Fingerprint.from_json(prints[name]) if name in prints else None,
            )
            for name, text in zip(settings["names"], settings["players"], strict=True)
        ]

    @functools.cached_property
    def identity(self) -> Identity:
        return Identity.read(self.text, self.play_version)

    @property
    def needs_proof(self) -> bool:
        """Whether only its function's answers can tell it from another player."""
        return self.identity.function is not None and self.version is None

    def is_called_like(self, other: Self) -> bool:
        """Whether they have the same names, where a user chose any."""
        same = (self.name, name_in(self.text)) == (other.name, name_in(other.text))
        return same or not (self.is_named or other.is_named)

    @functools.cached_property
    def is_named(self) -> bool:
        """Whether a user chose its name, as against its text, its level or where its code is."""
        if name_in(self.text):
            return True
        name, mine = unnumbered(self.name), Identity.read(self.text)
        has_network = "network" in dict(mine.options) and re.match(r"engine:.*network=", name)
        has_file = has_network or (mine.kind == "model" and is_model(name))
        if Identity.read(name) == mine or has_file or is_source(name):
            return False
        return (player := parse_stored(name)) is None or Identity.read(traits(player).text) != mine


def settings_of(participants: Sequence[Participant]) -> dict[str, Any]:
    """What `Participant.all_in` reads. What is empty or at version 1 goes unsaid."""
    raised = {p.identity.kind: p.play_version for p in participants if p.play_version > 1}
    settings = {
        "names": [p.name for p in participants],
        "players": [p.text for p in participants],
        "player_versions": raised,
        "versions": {p.name: p.version for p in participants if p.version is not None},
        "fingerprints": {p.name: p.fingerprint.to_json() for p in participants if p.fingerprint},
    }
    return {key: value for key, value in settings.items() if value}


def named(entrants: Iterable[Player | str]) -> dict[str, Player]:
    """Players under their names or texts, with "#2" and so on after one that is taken."""
    names: dict[str, Player] = {}
    for entrant in entrants:
        player, given = parse(entrant), "".join(str(entrant).lower().split())
        name = text = (
            given if isinstance(entrant, str) and given.startswith("level:") else str(player)
        )
        copies = 1
        while name in names:
            copies += 1
            name = f"{text} #{copies}"
        names[name] = player
    return names


def unnumbered(name: str) -> str:
    """Without the "#2" that `named` may have put after it."""
    return re.sub(r" #\d+\Z", "", name)
