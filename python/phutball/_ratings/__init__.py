"""Tournaments, and ratings from stored games."""

from phutball._ratings.round_robin import Tournament, tournament
from phutball._ratings.standings import Crosstable, Standing, Standings
from phutball._ratings.stored import ratings

__all__ = ["Crosstable", "Standing", "Standings", "Tournament", "ratings", "tournament"]
