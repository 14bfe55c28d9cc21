"""`phutball show`."""

import contextlib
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
    if os.path.isdir(source):  # noqa: PTH112
        from phutball._data.summary import numbered_game, summary  # It loads pyarrow.

        data = phutball.Dataset(source)
        if index is None and svg is None:
            print_summary(summary(data), as_json=as_json)
            return
        if index is None:
            raise ValueError("choose the game to draw with --game, as in --game 0")
        game = data[index] if -len(data) <= index < 0 else numbered_game(data, index)
    elif index is not None or source.endswith(".parquet"):
        raise ValueError(f"{source} is not a dataset, which is a whole folder")
    else:
        game = sources.read(source)
    if svg is not None:
        with contextlib.suppress(OSError):
            if svg.is_file() and svg.samefile(source):
                raise ValueError(f"the picture would replace {source}; give --svg another name")
        of_game(game).save(svg)
    if as_json:
        ends = {"start": game.positions[0].text, "position": game.position.text}
        moves = [str(move) for move in game.moves]
        play = {"moves": moves, "comments": game.comments, "winner": game.winner}
        click.echo(json.dumps({"tags": game.tags, **ends, **play}))
    else:
        is_record = game.moves or game.tags or game.comments
        click.echo(f"{game.text}\n{game.position}" if is_record else game.position)
