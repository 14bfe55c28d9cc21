"""Made-up results of players whose Elo is known, for the tests and the benchmarks."""

import itertools

import numpy as np
import phutball as pb
from phutball._ratings.cells import Cells
from phutball._ratings.elo import Fit, expected_score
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
    numbers = np.arange(len(score))
    return Games(*seats.T, score, numbers // 2, numbers, np.ones_like(numbers))


def entrants(count):
    return [Entrant(str(number), []) for number in range(count)]


def chain_coverage(players, openings, *, runs=1000, pairs=100, span=2577):
    """How often the far end's interval holds its rating, and the mean error of that rating."""
    rng, odds, found = np.random.default_rng(0), chances(span / (players - 1), openings), []
    for _ in range(runs):
        games = games_of({(n + 1, n): points(rng, odds, pairs) for n in range(players - 1)})
        found.append(Fit(Cells.of(games), players, {0: 0.0}).rating(players - 1))
    elo, low, high = np.array(found).T
    return np.mean((low < span) & (span < high)), elo.mean() - span


def unequal_colours_coverage(lead, *, runs=1000, games=400, as_red=0.9):
    """How often the interval holds the lead of one who mostly has Red, which is worth 150 Elo."""
    rng, covered, numbers = np.random.default_rng(0), [], np.arange(games)
    blue = (numbers < as_red * games).astype(int)
    odds = chances(lead, "lopsided")[0, 1 - blue]
    for _ in range(runs):
        score = ((rng.random(games) < odds) == blue).astype(float)
        played = Games(1 - blue, blue, score, numbers, numbers, np.ones_like(numbers))
        (row,) = (row for row in rank(entrants(2), played, {1: 0.0}) if row.name == "0")
        covered.append(row.low < lead < row.high)
    return np.mean(covered)


def ratings_coverage(openings, *, anchored, runs=1000, pairs=50, truth=(0, 150, -100, 400)):
    """How often the intervals of a round robin hold the true ratings."""
    rng, covered = np.random.default_rng(0), []
    meetings = itertools.combinations(range(len(truth)), 2)
    odds = {(a, b): chances(truth[a] - truth[b], openings) for a, b in meetings}
    truth = np.array(truth) - (0 if anchored else np.mean(truth))
    for _ in range(runs):
        games = games_of({pair: points(rng, odds[pair], pairs) for pair in odds})
        rows = rank(entrants(len(truth)), games, {0: truth[0]} if anchored else {})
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
            games = games_of({(0, 1): points(rng, odds, 128)})
            test.add(games.score, games.play + test.games)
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
