"""Matches, tournaments, and ratings from their games."""

from phutball._ratings.levels import Rating, rate
from phutball._ratings.matches import Match, match
from phutball._ratings.round_robin import Tournament, tournament
from phutball._ratings.standings import Crosstable, Standing, Standings
from phutball._ratings.stored import ratings

__all__ = [
    "Crosstable",
    "Match",
    "Rating",
    "Standing",
    "Standings",
    "Tournament",
    "match",
    "rate",
    "ratings",
    "tournament",
]
