"""Tournaments, and ratings from stored games."""

from phutball._ratings.round_robin import Tournament, tournament
from phutball._ratings.standings import Standing, Standings, ratings

__all__ = ["Standing", "Standings", "Tournament", "ratings", "tournament"]
