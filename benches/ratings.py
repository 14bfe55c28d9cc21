"""The statistics of matches and ratings, on made-up results; and the time that a fit takes."""

import itertools
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import phutball as pb
from phutball import players
from phutball._ratings import round_robin
from timing import report, seconds, side_by_side, target

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import simulated


def statistics(openings: str) -> None:
    def coverage(what: str, share: float) -> None:
        target(f"{openings}: coverage in %, {what}", 100 * share, at_least=93, at_most=97)

    for lead in (0, 100, 300):
        coverage(f"match at {lead} Elo", simulated.match_coverage(lead, openings))
    coverage("match with 20% truncated", simulated.match_coverage(100, openings, truncated=0.2))
    coverage("ratings with an anchor", simulated.ratings_coverage(openings, anchored=True))
    coverage("ratings without one", simulated.ratings_coverage(openings, anchored=False))
    for players_in_chain in (30, 100, 300):
        covered, error = simulated.chain_coverage(players_in_chain, openings)
        coverage(f"end of a chain of {players_in_chain}", covered)
        report(f"{openings}: its mean error in Elo", f"{error:.0f}")
    rng = np.random.default_rng(0)
    truths = rng.uniform(-2500, 1800, 1000)
    found = np.array([simulated.rate(rng, elo, openings) for elo in truths])
    covered = (found[:, 1] < truths) & (truths < found[:, 2])
    report(f"{openings}: coverage in %, rate", f"{100 * covered.mean():.2f}")

    for lead in (0, 30):
        better, games = simulated.sequential_tests(lead, (0, 30), openings)
        wrong = 1 - better if lead else better
        target(f"{openings}: wrong verdicts in % at {lead} Elo", 100 * wrong, at_most=7)
        report(f"{openings}: median games at {lead} Elo", f"{games:.0f}")
    _, games = simulated.sequential_tests(200, (0, 30), openings)
    target(f"{openings}: median games at 200 Elo", games, at_most=200)


def rating_against_playing(rules: str) -> float:
    field = {str(noise): players.Greedy(noise=noise) for noise in np.linspace(0, 0.9, 256)}
    data = pb.tournament(field, games=2, rules=rules, progress=False).data

    def play() -> None:
        with mock.patch.object(round_robin, "ratings"):
            pb.tournament(field, games=2, rules=rules, progress=False)

    times = side_by_side(
        {"play": lambda: seconds(play), "rate": lambda: seconds(lambda: pb.ratings(data))}, rounds=5
    )
    report(f"{rules}: seconds to rate 256 players", f"{times['rate']:.2f}")
    return times["rate"] / times["play"]


def main() -> None:
    for openings in simulated.OPENINGS:
        statistics(openings)
    for games, lead in itertools.product((400, 100), (0, 100, 300)):
        what = f"coverage in %, Red in 90% of {games} games, at {lead} Elo"
        covered = simulated.unequal_colours_coverage(lead, games=games)
        target(what, 100 * covered, at_least=93, at_most=97)
    for rules in ("19x15", "9x7"):
        target(
            f"{rules}: that, against playing their games", rating_against_playing(rules), at_most=10
        )
