"""`phutball show`."""

import json
import os.path
from pathlib import Path
from typing import Any

import click

import phutball
from phutball import Game
from phutball._cli import options, outputs, sources
from phutball._cli.report import diagram
from phutball._cli.summary import print_summary
from phutball._drawing.boards import draw_game
from phutball._support import tables
from phutball.display.picture import Picture
from phutball.game import status_of


@click.command()
@click.argument("source", metavar="FILE_OR_DIR")
@click.option("--svg", metavar="OUT", type=options.FILE, help="Save the picture.")
@click.option("--game", "index", type=int, help="Which game of a dataset or a file, from 0.")
@options.as_json
def show(source: str, svg: Path | None, index: int | None, as_json: bool) -> None:
    """Show a game record or a position, list a file of records, or summarise a dataset."""
    is_whole = index is None and svg is None
    if not os.path.isdir(source):  # noqa: PTH112
        games = sources.read_file(source)
        if is_whole and len(games) > 1:
            click.echo(json.dumps(list(map(_plain, games))) if as_json else _listed(games))
            return
        game = sources.chosen(games, index)
    elif is_whole:
        print_summary(phutball.Dataset(source), {}, as_json=as_json)
        return
    else:
        game = sources.read_game(source, index)
    if svg is not None:
        outputs.check_picture(svg)
        Picture(draw_game(game)).save(svg)
    if as_json:
        click.echo(json.dumps(_plain(game)))
    else:
        is_record = game.moves or game.tags or game.comments or game.resigned
        click.echo(f"{game.text}\n{diagram(game)}" if is_record else diagram(game))


def _plain(game: Game) -> dict[str, Any]:
    return {
        "tags": game.tags,
        "start": game.positions[0].text,
        "position": game.position.text,
        "moves": [str(move) for move in game.moves],
        "comments": game.comments,
        "winner": game.winner,
        "resigned": game.resigned,
    }


def _listed(games: list[Game]) -> str:
    def row(index: int, game: Game) -> list[str]:
        names = {name.lower(): value for name, value in game.tags.items()}
        result = status_of(game) if game.winner else "unfinished"
        sides = [names.get(side, "") for side in phutball.Side]
        return [str(index), *sides, str(game.position.rules), str(len(game.moves)), result]

    head = ["game", "red", "blue", "rules", "turns", "result"]
    return tables.as_text([head, *map(row, range(len(games)), games)], words=(1, 2, 3, 5))
