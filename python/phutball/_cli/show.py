"""`phutball show`."""

from pathlib import Path

import click

import phutball
from phutball._cli import options
from phutball._cli.summary import print_summary


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@options.as_json
def show(path: Path, as_json: bool) -> None:
    """Summarise the dataset in the folder PATH."""
    print_summary(phutball.Dataset(path)._summary(), as_json=as_json)
