"""Saving a terminal game, without ever losing what a file holds."""

import contextlib
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from phutball import Game
from phutball._support.files import write_atomically, write_new
from phutball._support.reading import read_text
from phutball._support.text import printable


class Saver:
    """Saves one game. It replaces a file only if that holds this game and no more."""

    def __init__(self, game: Game, resumed: Path | None, options: list[str]) -> None:
        """`options` are those that `--resume` needs beside the file."""
        self._options = options
        self._game, self._path = game, resumed
        self._saved_play = self._play()
        self._saved_text = _text_of(resumed)

    def save(self, path: Path | None) -> None:
        """Save to `path`, or with None to the game's own file, or failing that a new one."""
        if path is not None and path != self._path:
            self._save_new([path])
        elif self._path is None:
            self._save_new(_numbered(Path()))
        elif self._has_changed(self._path):
            name = printable(str(self._path))
            click.echo(f"{name} has changed since it was read, so it stays as it is.")
            self._save_new(_numbered(Path()))
        else:
            write_atomically(self._path, self._game.text.encode())
            self._note_saved(self._path)

    def rescue(self) -> None:
        """Keep unsaved moves in a new file, since nobody asked to change an old one."""
        if not self._game.moves or self._play() == self._saved_play:
            return
        for folder in (Path(), Path(tempfile.gettempdir())):
            with contextlib.suppress(OSError):
                self._save_new(_numbered(folder))
            if self._play() == self._saved_play:
                return
        click.echo(f"The game could not be saved. Here is its record:\n{self._game.text}")

    def _play(self) -> object:
        return self._game.moves, self._game.resigned, dict(self._game.comments)

    def _has_changed(self, path: Path) -> bool:
        return path.is_file() and ((text := _text_of(path)) is None or text != self._saved_text)

    def _save_new(self, choices: Iterable[Path]) -> None:
        self._note_saved(write_new(choices, self._game.text.encode()))

    def _note_saved(self, path: Path) -> None:
        self._path, self._saved_play, self._saved_text = path, self._play(), self._game.text
        if self._game.winner and self._game.moves:
            click.echo(f"Saved. To see where it was lost: phutball review {printable(str(path))}")
        else:
            arguments = printable(" ".join([str(path), *self._options]))
            click.echo(f"Saved. To go on: phutball play --resume {arguments}")


def _text_of(path: Path | None) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        if path is not None and path.is_file():
            return read_text(path)
    return None


def _numbered(folder: Path) -> Iterator[Path]:
    return (folder / f"phutball-game-{number}.txt" for number in itertools.count(1))
