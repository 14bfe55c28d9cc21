"""What a dataset holds, as figures, as text and as a notebook's picture."""

import collections
import dataclasses
from collections.abc import Callable

import numpy as np

from phutball._drawing import charts, page
from phutball._drawing.boards import draw_turn, names
from phutball._drawing.svg import to_svg
from phutball._native import Rules
from phutball._support import tables
from phutball._support.pickles import Versioned
from phutball._support.text import counted, shortened
from phutball.datasets.outcomes import Codes, by_piece
from phutball.datasets.resignations import false_resignations
from phutball.datasets.selection import Selection
from phutball.game import Game, status_of

_MOST_PLAYERS = 12
_Players = dict[str, tuple[int, int, int, int]]


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Summary(Versioned):
    """What `Dataset.summary` returns. It prints as `phutball show` does.

    Attributes:
        games: How many there are.
        planned: How many its folder should hold, or None for a selection.
        rules: Those of all the games.
        seed: That of the job, if these are all the games of one.
        red_wins: The games that Red won.
        blue_wins: Those that Blue won.
        truncated: Those that were cut off or unfinished.
        resigned: Those among the wins that ended by resignation.
        turns: Those of all the games together.
        actions: Likewise.
        lengths: The turns of the shortest game, the median one and the longest, or None.
        players: For each name, its games as Red, its wins in those, its games as Blue, and its
            wins in those. Those with the most games come first.
        played_on: With `false_resignations`, what `Dataset.false_resignations` gives.
        false_resignations: How many of the sides that played on won.
    """

    games: int
    planned: int | None
    rules: Rules
    seed: int | None
    red_wins: int
    blue_wins: int
    truncated: int
    resigned: int
    turns: int
    actions: int
    lengths: tuple[int, int, int] | None
    players: _Players
    played_on: int
    false_resignations: int

    def __repr__(self) -> str:
        return as_text(self, {})


class _Census:
    """The figures that need no move to be read."""

    def __init__(self, games: Selection) -> None:
        codes: Codes = {}
        seats = collections.Counter[int]()
        self.lengths, results, self.resigned = np.zeros(0, np.int64), np.zeros(3, np.int64), 0
        for part in by_piece(games, codes):
            lengths = np.bincount(part.turns, minlength=len(self.lengths))
            lengths[: len(self.lengths)] += self.lengths
            self.lengths = lengths
            results += np.bincount(part.winner, minlength=3)
            self.resigned += int(part.resigned.sum())
            for side, players in enumerate(part.players):
                counts = np.bincount(4 * players + 2 * side + (part.winner == side))
                seats.update({key: int(counts[key]) for key in np.flatnonzero(counts).tolist()})
        self.results: list[int] = results.tolist()
        found = {name: [seats[4 * code + k] for k in range(4)] for name, code in codes.items()}
        self.players: _Players = {
            name: (own[0] + own[1], own[1], own[2] + own[3], own[3])
            for name, own in sorted(found.items(), key=lambda item: -sum(item[1]))
            if name is not None
        }

    @property
    def span(self) -> tuple[int, int, int]:
        """The least, the median and the most turns. There is a game."""
        ranks = np.cumsum(self.lengths)
        low, middle, high = np.searchsorted(ranks, [1, (ranks[-1] + 1) // 2, ranks[-1]]).tolist()
        return low, middle, high


def summary_of(games: Selection) -> Summary:
    census, (won, played_on) = _Census(games), false_resignations(games)
    red_wins, blue_wins, truncated = census.results
    return Summary(
        games=len(games),
        planned=games.planned,
        rules=games.rules,
        seed=games.settings.get("seed") if games.planned else None,
        red_wins=red_wins,
        blue_wins=blue_wins,
        truncated=truncated,
        resigned=census.resigned,
        turns=int(census.lengths @ np.arange(len(census.lengths))),
        actions=sum(piece.actions() for piece in games.pieces),
        lengths=census.span if len(games) else None,
        players=census.players,
        played_on=played_on,
        false_resignations=won,
    )


def as_text(summary: Summary, more: dict[str, str]) -> str:
    """`more` has further labels and their texts."""
    games, seed = summary.games, "" if summary.seed is None else f", seed {summary.seed}"
    unfinished = f" of {summary.planned:,} (unfinished)" if games < (summary.planned or 0) else ""
    rows = {"games": f"{games:,}{unfinished} on {summary.rules}{seed}"}
    if len(summary.players) == 1:
        rows["players"] = shortened(next(iter(summary.players)), 80)
    if summary.lengths:
        for key in ("red_wins", "blue_wins", "truncated", "resigned"):
            if (count := getattr(summary, key)) or key != "resigned":
                rows[key.replace("_", " ")] = f"{count:,} ({count / games:.1%})"
        rows["length"] = f"{summary.turns / games:.1f} turns, {summary.actions / games:.1f} actions"
        rows["turns"] = _spanning(*summary.lengths)
    if played_on := summary.played_on:
        won = summary.false_resignations
        rows["played on"] = (
            f"{played_on:,} that would have resigned, of which {won:,} ({won / played_on:.1%}) won"
        )
    text = tables.aligned((rows | more).items())
    return (
        f"{text}\n\n{tables.as_text(_cells(summary.players))}" if len(summary.players) > 1 else text
    )


def as_html(games: Selection, game: Callable[[int], Game]) -> str:
    """Of at least one game."""

    def figure(index: int) -> tuple[str, list[str]]:
        own = game(index)
        turns = len(own.moves)
        ending = status_of(own) if own.winner else "unfinished"
        players = (shortened(name, 30) for name in names(own))
        words = [f"[{index}] {counted(turns, 'turn')}, {ending}", *players]
        return to_svg(draw_turn(own, turns, None)), words

    census = _Census(games)
    shares = (count / len(games) for count in census.results)
    results = dict(zip(("Red wins", "Blue wins", "truncated"), shares, strict=True))
    pictures = [
        charts.shares("Results", results, ("red", "blue")),
        charts.histogram(f"Turns: {_spanning(*census.span)}", census.lengths),
    ]
    return "".join(
        [
            tables.as_html(_cells(census.players)) if census.players else "",
            f"<p>{' '.join(map(page.image, pictures))}</p>",
            page.gallery(map(figure, page.spread(len(games)))),
        ]
    )


def _spanning(low: int, middle: int, high: int) -> str:
    return f"from {low:,} to {high:,}, with a median of {middle:,}"


def _cells(players: _Players) -> tables.Cells:
    def seat(games: int, wins: int) -> list[str]:
        return [f"{games:,}", f"{wins / games:.1%}" if games else ""]

    listed = list(players.items())[:_MOST_PLAYERS]
    rows = [[shortened(name, 60), *seat(*own[:2]), *seat(*own[2:])] for name, own in listed]
    rest = [[f"and {len(players) - len(rows):,} more", "", "", "", ""]] * (len(players) > len(rows))
    return [["player", "games as Red", "won", "games as Blue", "won"], *rows, *rest]
