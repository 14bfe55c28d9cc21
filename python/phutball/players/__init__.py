"""What picks a move.

>>> from phutball import players
>>> players.parse("greedy").choose("ball h17 men h18")
Move('h17-h19')

Wherever a player is taken, its text is taken too.
"""

from phutball._native import Batch
from phutball.players.kinds import AlphaBeta, Engine, Function, Greedy, Mcts, Player, Policy, Random
from phutball.players.model import Model
from phutball.players.results import Analysis, EngineAnalysis, SearchResult
from phutball.players.text import parse

__all__ = [
    "AlphaBeta",
    "Analysis",
    "Batch",
    "Engine",
    "EngineAnalysis",
    "Function",
    "Greedy",
    "Mcts",
    "Model",
    "Player",
    "Policy",
    "Random",
    "SearchResult",
    "parse",
]
