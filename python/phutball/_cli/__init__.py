"""The `phutball` command. Results go to standard output, progress to standard error."""

import logging
import warnings
from concurrent.futures import BrokenExecutor
from typing import Any

import click

import phutball
from phutball._cli import streams
from phutball._cli.analyse import analyse
from phutball._cli.compare import match, rate
from phutball._cli.play import play
from phutball._cli.review import review
from phutball._cli.score import score
from phutball._cli.selfplay import selfplay
from phutball._cli.show import show
from phutball._cli.solve import solve
from phutball._cli.tournament import ratings, tournament
from phutball._support.text import printable


class _Commands(click.Group):
    """Turns a user's mistake into one message and a non-zero exit."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        logging.getLogger("bs4").setLevel(logging.ERROR)  # It remarks on files that we refuse.
        with streams.tolerant():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda text, *_, **__: click.echo(
                    f"Warning: {text}", err=True
                )
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from None
        except (ValueError, TypeError, ImportError, BrokenExecutor, phutball.BudgetError) as error:
            raise click.ClickException(printable(str(error))) from None
        except MemoryError as error:
            raise click.ClickException(str(error) or "there is not enough memory") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)


@click.group(
    "phutball",
    cls=_Commands,
    commands=[
        analyse,
        match,
        play,
        rate,
        ratings,
        review,
        score,
        selfplay,
        show,
        solve,
        tournament,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(phutball.__version__, prog_name="phutball")
def main() -> None:
    """Conway's Phutball: play it, study it, and make games in bulk."""
