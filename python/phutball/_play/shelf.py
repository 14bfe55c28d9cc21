"""All the games of one board. None ever leaves it."""

import dataclasses
import secrets

from phutball._native import Move
from phutball._play.session import Session


@dataclasses.dataclass
class Entry:
    session: Session
    title: str
    previous: "Entry | None" = None
    """The one that New game left for it."""
    key: str = dataclasses.field(default_factory=lambda: secrets.token_hex(8))
    """Its name in the browser's storage."""


class Shelf:
    """Undo and Redo pass from the end of one game to the start of the next, and back."""

    def __init__(self, first: Session) -> None:
        self.entries: list[Entry] = []
        self._numbered = 0
        self._undone: list[tuple[Entry, tuple[Move, ...]]] = []
        """The new games that were taken back, each with the moves of the one before it."""
        self.add(first)

    @property
    def session(self) -> Session:
        return self.current.session

    def add(self, session: Session, previous: Entry | None = None) -> None:
        """Put another game on the board."""
        self._numbered += 1
        self._list(Entry(session, f"{session.noun} {self._numbered}", previous))
        self.choose(len(self.entries) - 1)

    def _list(self, entry: Entry) -> None:
        def keep(line: Session) -> None:
            if line.is_worth_keeping:
                self._list(Entry(line, f"{entry.title.partition(',')[0]}, taken back"))

        entry.session.on_branch = keep
        self.entries.append(entry)

    def choose(self, index: int) -> None:
        self.current, self._undone = self.entries[index], []

    def restart(self) -> None:
        self.add(self.session.successor(), self.current)

    @property
    def can_undo(self) -> bool:
        return self.session.can_undo or self.current.previous is not None

    @property
    def can_redo(self) -> bool:
        return self.session.can_redo or self._next is not None

    @property
    def _next(self) -> Entry | None:
        entry, moves = self._undone[-1] if self._undone else (None, ())
        is_next = entry and entry.previous is self.current and moves == self.session.game.moves
        return entry if is_next else None

    def undo(self) -> None:
        if self.session.can_undo or self.current.previous is None:
            self.session.undo()
        else:
            self._undone.append((self.current, self.current.previous.session.game.moves))
            self.current = self.current.previous

    def redo(self) -> None:
        if self._next is None:
            self.session.redo()
        else:
            self.current, _ = self._undone.pop()
