"""Made-up results of players whose Elo is known, for the tests and the benchmarks."""

import itertools

import numpy as np
import phutball as pb
from phutball._ratings.elo import expected_score
from phutball._ratings.entrants import Entrant
from phutball._ratings.games import Games
from phutball._ratings.levels import estimate, search
from phutball._ratings.matches import conclude
from phutball._ratings.sprt import Sprt
from phutball._ratings.stored import rank
from phutball.players.ladder import Ladder

# Red's advantage in each of a few equally likely kinds of opening, in Elo.
OPENINGS = {
    "even": [0],
    "lopsided": [150],  # Red wins 70% between equals.
    "mixed": [-500, 0, 150, 400, 800],
}


def chances(lead, openings):
    """For each kind of opening, a player's chances as Red and as Blue. They average to `lead`."""
    advantages = np.array(OPENINGS[openings])[:, None] * [1, -1]
    raw = np.linspace(-2000, 2000, 4001)
    table = 1 / (1 + 10 ** (-(raw[:, None, None] + advantages) / 400))
    shift = np.interp(expected_score(lead), table.mean(axis=(1, 2)), raw)
    return 1 / (1 + 10 ** (-(shift + advantages) / 400))


def points(rng, odds, pairs, truncated=0.0):
    """A player's points, with a row for each pair of games."""
    won = rng.random((pairs, 2)) < odds[rng.integers(len(odds), size=pairs)]
    return np.where(rng.random((pairs, 2)) < truncated, 0.5, won)


def games_of(results):
    """The games of `{(player, opponent): points}`. No two pairs have the same start."""
    seats = np.concatenate(
        [np.tile([pair, pair[::-1]], (len(p), 1)) for pair, p in results.items()]
    )
    score = np.concatenate([np.c_[p[:, 0], 1 - p[:, 1]].ravel() for p in results.values()])
    return Games(*seats.T, score, np.arange(len(score)) // 2, np.arange(len(score)))


def ratings_coverage(openings, *, anchored, runs=1000, pairs=50, truth=(0, 150, -100, 400)):
    """How often the intervals of a round robin hold the true ratings."""
    rng, covered = np.random.default_rng(0), []
    entrants = [Entrant([str(number)], [], False, 0) for number in range(len(truth))]
    meetings = itertools.combinations(range(len(truth)), 2)
    odds = {(a, b): chances(truth[a] - truth[b], openings) for a, b in meetings}
    truth = np.array(truth) - (0 if anchored else np.mean(truth))
    for _ in range(runs):
        games = games_of({pair: points(rng, odds[pair], pairs) for pair in odds})
        rows = rank(entrants, games, {0: truth[0]} if anchored else {})
        covered += [r.low < truth[int(r.name)] < r.high for r in rows if r.low != r.high]
    return np.mean(covered)


def match_coverage(lead, openings, *, runs=1000, pairs=100, truncated=0.0):
    """How often a match's interval holds the true difference."""
    rng, odds = np.random.default_rng(0), chances(lead, openings)
    score = truncated / 2 + (1 - truncated) * expected_score(lead)
    truth, covered = 400 * np.log10(score / (1 - score)), []
    for _ in range(runs):
        games = games_of({(0, 1): points(rng, odds, pairs, truncated)})
        result = conclude(["new", "old"], games, None, [], None)
        covered.append(result.low < truth < result.high)
    return np.mean(covered)


def sequential_tests(lead, hypotheses, openings, *, runs=1000):
    """The share of verdicts that are "better", and the median number of games."""
    rng, odds, tests = np.random.default_rng(0), chances(lead, openings), []
    for _ in range(runs):
        tests.append(test := Sprt(hypotheses))
        while not test.verdict:
            test.add(games_of({(0, 1): points(rng, odds, 128)}).score)
    return np.mean([t.verdict == "better" for t in tests]), np.median([t.games for t in tests])


def rate(rng, elo, openings, most=400):
    """What `rate` finds on 19x15: the rating, its interval, and the number of games."""
    ladder, results = Ladder.on(pb.Rules()), {}

    def play(levels, games):
        for level in levels:
            new = points(rng, chances(elo - ladder.elos[level - 1], openings), games // 2)
            results[0, level] = np.concatenate([results.get((0, level), new[:0]), new])
        return games_of(results)

    games = search(ladder, play, most, stop_early=True)
    return *estimate(ladder, games), len(games)
