"""`phutball play`."""

import contextlib
import itertools
import os
import re
import signal
import sys
from pathlib import Path

import click

from phutball import Game, players
from phutball._cli import options, streams
from phutball._cli.imported import Imported, read_players
from phutball._cli.report import diagram
from phutball._cli.saving import Saver
from phutball._play import saved
from phutball._play.session import Session
from phutball._support.files import expanded
from phutball._support.text import printable

_HELP = """\
h11            place a man
h10-h12-k14    jump; *h12 or "jump h12" is a single hop
jumps          list the legal jumps
hint           ask the engine
undo           take back your last move
redo           play it again
resign         give up, and save the game
board          show the board again
save [FILE]    save the game; --resume FILE goes on with it
quit           leave; an unsaved game is saved first"""
_MOST_JUMPS = 30


@click.command()
@click.option(
    "--opponent",
    help='Any player, ck.onnx, bots.py:mine, or "none" for two people.  [default: level:10]',
)
@click.option("--level", type=int, help="Short for --opponent level:N.")
@click.option(
    "--side",
    type=click.Choice(["red", "blue"], case_sensitive=False),
    help="Yours. Red moves first.  [default: red]",
)
@options.rules
@click.option("--start", help="The first position, such as h7.")
@click.option("--handicap", default=0, help="Rows nearer to your goal that the ball starts.")
@click.option("--resume", metavar="FILE", type=options.FILE, help="A saved game.")
@click.option("--seed", type=int, help="Makes the opponent's play repeatable.")
def play(
    opponent: str | None,
    level: int | None,
    side: str | None,
    rules: str | None,
    start: str | None,
    handicap: int,
    resume: Path | None,
    seed: int | None,
) -> None:
    """Play a game in the terminal."""
    streams.require_input()
    if level is not None and opponent is not None:
        raise click.UsageError("give --level or --opponent, not both")
    opponent = opponent if level is None else f"level:{level}"
    if resume is None:
        rival = _rival(opponent or "level:10")
        session = Session.new(
            rival, side=side or "red", rules=rules, start=start, handicap=handicap, seed=seed
        )
    elif rules or start or handicap:
        raise click.UsageError("a resumed game keeps its own rules and start")
    else:
        game = Game.load(resume)
        rival = _rival(opponent) if opponent else _saved_rival(game, side)
        session = saved.resumed(game, rival, side, seed)
    again = []
    if opponent and isinstance(session.opponent, Imported | players.Model):
        # Its name could pass for a person's, or for a built-in player's.
        session.game.tags[session.opponent_tag] = opponent.strip()
        again = ["--opponent", opponent.strip()]
    _Terminal(session, Saver(session.game, resume, again)).run()


def _rival(text: str) -> players.Player | str | None:
    return None if text.lower() in ("none", "human") else read_players([text])[0]


def _saved_rival(game: Game, mine: str | None) -> str | None:
    if rival := saved.built_in_opponent(game, mine):
        return rival
    for side, source in saved.programs(game).items():
        click.echo(
            f"{side.title()} was {printable(source)}. A record never loads code or a network, so "
            "two people play unless you give that with --opponent."
        )
    return None


def _coloured(game: Game) -> str:
    """The diagram. click drops the colours where the output is not a terminal."""
    if os.environ.get("NO_COLOR"):
        return diagram(game)
    *lines, status = diagram(game).splitlines()
    goals = {"1": "bright_blue", str(game.position.rules.rows): "bright_red"}

    def paint(line: str) -> str:
        if not (row := line[:2].strip()):
            return line
        pieces = {
            "@": click.style("@", fg="bright_yellow", bold=True),
            "o": click.style("o", bold=True),
        }
        free = click.style(".", fg=goals.get(row), dim=row not in goals)
        return click.style(line[:2], fg=goals.get(row)) + re.sub(
            "[.o@]", lambda cell: pieces.get(cell[0], free), line[2:]
        )

    side = game.winner or game.position.turn
    return "\n".join([*map(paint, lines), click.style(status, fg=f"bright_{side}", bold=True)])


class _Terminal:
    def __init__(self, session: Session, saver: Saver) -> None:
        self.session, self.game, self.saver = session, session.game, saver

    def run(self) -> None:
        with contextlib.suppress(ImportError):
            if sys.stdin.isatty() and sys.stdout.isatty():
                import readline  # noqa: F401  (Gives `input` its line editing.)
        rows = self.game.position.rules.rows
        you = f"You are {self.session.side}. " if self.session.opponent else ""
        click.echo(f"{you}Red scores on row {rows} and blue on row 1. Type help for help.")
        # A closed terminal must save the game like any other way out.
        endings = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
        handlers = {ending: signal.signal(ending, signal.default_int_handler) for ending in endings}
        try:
            self.advance()
            while self.obey(
                input(f"{'game over' if self.session.is_over else self.game.position.turn}> ")
            ):
                pass
        except EOFError:
            click.echo()
        finally:
            self.saver.rescue()
            for ending, handler in handlers.items():
                signal.signal(ending, handler)

    def advance(self) -> None:
        if self.session.opponent_to_move:
            mover = self.game.position.turn
            try:
                self.session.reply()
            except ValueError as error:  # Not the person's mistake, so the game cannot go on.
                raise click.ClickException(printable(str(error))) from None
            click.echo(f"{mover} plays {self.game.moves[-1]}")
        click.echo(f"\n{_coloured(self.game)}")
        if self.session.is_over:
            click.echo("Type undo, save or quit.")

    def obey(self, line: str) -> bool:
        """Do what a line says. False means quit."""
        word, *rest = line.split(maxsplit=1) or [""]
        try:
            match word.lower(), rest:
                case "", _:
                    pass
                case "quit" | "exit" | "q", []:
                    return False
                case "help" | "?", []:
                    click.echo(_HELP)
                case "board", []:
                    self.advance()
                case "jumps", []:
                    self.list_jumps()
                case "hint", []:
                    click.echo(f"Try {self.session.hint(self.game.position)}")
                case "undo", []:
                    self.session.undo()
                    self.advance()
                case "redo", []:
                    self.session.redo()
                    self.advance()
                case "resign", []:
                    self.session.resign()
                    self.advance()
                    self.saver.save(None)
                case "save", _:
                    self.saver.save(expanded(rest[0].strip().strip("\"'")) if rest else None)
                case _:
                    self.game.play(line)
                    self.advance()
        except (ValueError, OSError) as error:
            click.echo(f"{printable(str(error))}. Type help for help.")
        return True

    def list_jumps(self) -> None:
        jumps = list(itertools.islice(self.game.position.jumps(distinct=True), _MOST_JUMPS + 1))
        click.echo("\n".join(map(str, jumps[:_MOST_JUMPS])) or "There is no jump.")
        if len(jumps) > _MOST_JUMPS:
            click.echo("...and more.")
