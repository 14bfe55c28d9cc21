"""Files that a command is told to write. None is replaced if anything in it would be lost."""

from pathlib import Path

from phutball import Game
from phutball._drawing.svg import is_ours
from phutball._support.files import require_svg_name
from phutball._support.reading import read_text
from phutball.game import parse_game
from phutball.reviews import own_comments


def check_picture(path: Path) -> None:
    """Only one of our own pictures, which can be drawn again, may make way."""
    require_svg_name(path)
    if _holds_something(path):
        with path.open("rb") as file:
            if not is_ours(file.read(1000)):
                raise ValueError(f"the picture would replace {path}; give --svg another name")


def check_record(path: Path, game: Game, rules: str | None) -> None:
    """Only this game, or its beginning, may make way, and only if `game` has all its words."""
    if _holds_something(path) and not _is_part_of(path, game, rules):
        raise ValueError(f"{path} holds something that would be lost; give --out another name")


def _holds_something(path: Path) -> bool:
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")
    return path.is_file() and path.stat().st_size > 0


def _is_part_of(path: Path, game: Game, rules: str | None) -> bool:
    try:
        old = parse_game(read_text(path), rules)
    except ValueError:
        return False
    comments = own_comments(game)
    return (
        old.positions == game.positions[: len(old.positions)]
        and old.moves == game.moves[: len(old.moves)]
        and (not old.resigned or (old.resigned, old.moves) == (game.resigned, game.moves))
        and old.tags.items() <= game.tags.items()
        and all(words in comments.get(turn, "") for turn, words in own_comments(old).items())
    )
