"""Single stored games as `Game`s."""

import collections
import contextlib
import json

import pyarrow as pa

from phutball import _native
from phutball.datasets.shard import WORDS, Shard
from phutball.game import Game, game_of
from phutball.side import Side, other

_COLUMNS = ["red", "blue", "start", "actions", "winner", "resigned", "source_game", *WORDS]
_KEPT_BYTES = 64 << 20


class Lookup:
    """Keeps the row groups that it decoded last. A shard of format 1 is a single large one."""

    def __init__(self) -> None:
        # It has no lock, which a fork could leave held. Each use of the dict is atomic.
        self._groups = collections.OrderedDict[tuple[Shard, int], pa.Table]()

    def game(self, shard: Shard, row: int) -> Game:
        group, within = divmod(row, shard.group_size)
        (stored,) = self._group(shard, group).slice(within, 1).to_pylist()
        try:
            start = _native.as_position(stored["start"])
            game = game_of(start, _native.moves_from(start, stored["actions"]))
            if stored["resigned"]:
                game.resign(other(Side(stored["winner"])))
        except ValueError as error:
            number = shard.first + row
            raise ValueError(f"{shard.name}: game {number} does not replay: {error}") from None
        if stored["tags"] is not None:
            game.tags = json.loads(stored["tags"])
        else:
            tags = {"Red": stored["red"], "Blue": stored["blue"], "Game": stored["source_game"]}
            game.tags = {name: str(value) for name, value in tags.items() if value is not None}
        if stored["comments"] is not None:
            game.comments = {int(turn): x for turn, x in json.loads(stored["comments"]).items()}
        return game

    def _group(self, shard: Shard, group: int) -> pa.Table:
        table = self._groups.pop((shard, group), None)
        if table is None:
            table = shard.read(_COLUMNS, [group])
            # As if all were of this one's size, and none so small that its objects outweigh it.
            room = _KEPT_BYTES // max(table.nbytes, 1 << 17)
            with contextlib.suppress(KeyError):
                while len(self._groups) >= room:
                    self._groups.popitem(last=False)
        self._groups[shard, group] = table
        return table
