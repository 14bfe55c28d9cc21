"""How often resigning is a mistake, as the games that were played on show."""

import numpy as np

from phutball import _native
from phutball.datasets import arrow
from phutball.datasets.columns import PLAYED, winner_codes
from phutball.datasets.decoding import decoded
from phutball.datasets.selection import Piece, Selection, as_array


def false_resignations(selection: Selection) -> tuple[int, int]:
    """How many sides won after they would have resigned, and how many played on in all."""
    won = played_on = 0
    for piece in selection.pieces:
        bounds = {key: job["resign"] for key, job in piece.shard.jobs.items() if "resign" in job}
        if not bounds:
            continue
        games = piece.read(["source_job", "winner", "resigned", "turns"])
        bound = np.array([bounds.get(key) for key in games["source_job"].to_pylist()], np.float32)
        bound[arrow.flags_of(games["resigned"])] = np.nan
        winners = winner_codes(games["winner"])
        # Nobody resigns after a goal.
        last_chance = arrow.numbers_of(games["turns"]) - (winners >= 0)

        checked = np.flatnonzero(bound >= 0)
        if not len(checked):
            continue
        own = Piece(piece.shard, as_array(piece.rows)[checked])
        source = decoded(own, checked, [*PLAYED, "search_values"])
        turns = _native.list_turns(selection.rules, source)
        game, is_in_time = turns["game"], turns["turn"] <= last_chance[turns["game"]]
        is_hopeless = is_in_time & (turns["search_value"] <= -bound[game])
        lost_causes, first = np.unique(game[is_hopeless], return_index=True)
        won += int((winners[lost_causes] == turns["side"][is_hopeless][first]).sum())
        played_on += len(lost_causes)
    return won, played_on
