"""`phutball show`."""

import json
import os.path
from pathlib import Path

import click

import phutball
from phutball._cli import options, sources
from phutball._cli.summary import print_summary
from phutball.display._picture import of_game


@click.command()
@click.argument("source", metavar="FILE_OR_DIR")
@click.option("--svg", metavar="OUT", type=click.Path(path_type=Path), help="Save the picture.")
@click.option("--game", "index", type=int, help="Show the game of a dataset with this number.")
@options.as_json
def show(source: str, svg: Path | None, index: int | None, as_json: bool) -> None:
    """Show a game record or a position, or summarise a dataset."""
    if index is None and svg is None and os.path.isdir(source):  # noqa: PTH112
        from phutball._data.summary import summary  # It loads pyarrow.

        print_summary(summary(phutball.Dataset(source)), as_json=as_json)
        return
    game = sources.read_game(source, index)
    if svg is not None:
        sources.protect(source, svg)
        of_game(game).save(svg)
    if as_json:
        ends = {"start": game.positions[0].text, "position": game.position.text}
        moves = [str(move) for move in game.moves]
        play = {"moves": moves, "comments": game.comments, "winner": game.winner}
        click.echo(json.dumps({"tags": game.tags, **ends, **play}))
    else:
        is_record = game.moves or game.tags or game.comments
        click.echo(f"{game.text}\n{game.position}" if is_record else game.position)
