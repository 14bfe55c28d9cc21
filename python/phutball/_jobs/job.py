"""A job: the settings that decide every game, and how a range of its games becomes a shard."""

import dataclasses
import hashlib
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
import pyarrow as pa

from phutball import _native
from phutball._jobs.options import Options
from phutball.datasets import arrow, shard
from phutball.datasets.columns import to_table
from phutball.datasets.sharding import Sharding
from phutball.players import Player
from phutball.players.boards import require_board, rules_for
from phutball.players.fingerprint import Fingerprint
from phutball.players.kinds import traits
from phutball.players.participant import Participant, settings_of

PLAY_VERSION = 1
"""The version of what all players share: seeding and openings. Each kind has its own too."""

MAX_GAMES = 10**12
OPENING = 4
"""The random men of paired games, unless a user gives starts. It also rated the ladder."""
_SHARD_SECONDS = 20
_SHARD_TURNS = 10**8
_LEAST_BATCHED_TASK = 32


@dataclasses.dataclass(frozen=True)
class Job:
    """Everything that a worker needs, in a form that pickles."""

    players: list[Player]
    participants: list[Participant]
    """The players as the shards describe them."""
    sent: list[Participant]
    """The players as the caller has them, which a worker's copies must match."""
    pairings: list[tuple[int, int]]
    games_per_opening: int
    starts: list[_native.Position]
    opening: tuple[int, int]
    """The least men and the most."""
    max_turns: int
    resign: float | None
    seed: int
    games: int
    batch_size: int
    starts_in_turn: bool
    former_opening: tuple[int, int]
    """The `opening` in folders of the same call whose settings lack `starts_in_turn`."""
    is_examined: bool = False
    """Whether its participants have the fingerprints that they need."""

    @classmethod
    def checked(
        cls,
        players: dict[str, Player],
        pairings: list[tuple[int, int]],
        games: int,
        options: Options,
        *,
        is_paired: bool = False,
    ) -> Self:
        """A job whose arguments have all been found good, before anything is written."""
        participants = [Participant.of(name, player) for name, player in players.items()]
        is_usual = is_paired and options.opening is None
        opening = (OPENING if options.start is None else 0) if is_usual else options.opening
        rules = rules_for(players.values(), options.rules, options.start)
        setup = _native.Setup(rules, options.start, opening, options.max_turns)
        require_board(players.values(), setup.starts[0].rules)
        job = cls(
            players=list(players.values()),
            participants=participants,
            sent=participants,
            pairings=pairings,
            games_per_opening=2 if is_paired else 1,
            starts=setup.starts,
            opening=setup.opening,
            max_turns=int(options.max_turns),
            resign=options.resign,
            seed=options.seed,
            games=_native.integer(games, "games", 1, MAX_GAMES),
            batch_size=_native.integer(options.batch_size, "batch_size", 1, 1 << 16),
            starts_in_turn=is_paired and options.start is not None,
            former_opening=(OPENING, OPENING) if is_usual else setup.opening,
        )
        job.core()
        return job

    @classmethod
    def paired(
        cls,
        players: dict[str, Player],
        meetings: list[tuple[int, int]],
        games: int,
        options: Options,
    ) -> Self:
        """`games` for each meeting, with each opening twice. Its first player is Red first."""
        pairings = [pairing for a, b in meetings for pairing in ((a, b), (b, a))]
        games = even(games, MAX_GAMES // len(meetings)) * len(meetings)
        return cls.checked(players, pairings, games, options, is_paired=True)

    def core(self) -> _native.Job:
        setup = _native.Setup(None, self.starts, self.opening, self.max_turns)
        cores = [traits(player).core() for player in self.players]
        return _native.Job(
            setup,
            cores,
            self.pairings,
            self.games_per_opening,
            self.starts_in_turn,
            self.resign,
            self.seed,
        )

    @property
    def settings(self) -> dict[str, Any]:
        """What identifies the job: all that affects a game, and nothing else."""
        starts = "; ".join(start.text for start in self.starts)
        if len(self.starts) > 4:
            digest = hashlib.sha256(starts.encode()).hexdigest()
            starts = f"{len(self.starts)} positions with SHA-256 {digest}"
        least, most = self.opening
        return {
            "kind": "selfplay" if self.games_per_opening == 1 else "tournament",
            **settings_of(self.participants),
            "rules": str(self.starts[0].rules),
            "start": starts,
            **({"starts_in_turn": True} if self.starts_in_turn else {}),
            "opening": least if least == most else [least, most],
            "max_turns": self.max_turns,
            **({} if self.resign is None else {"resign": float(self.resign)}),
            "seed": operator.index(self.seed),
            "play_version": PLAY_VERSION,
        }

    @property
    def names(self) -> list[str]:
        return [participant.name for participant in self.participants]

    def fingerprint(self, seat: int) -> Fingerprint | None:
        """That of a player as this process has it, if it needs one."""
        if not (self.sent[seat].needs_proof and (code := traits(self.players[seat]).code)):
            return None
        rules = self.starts[0].rules
        return Fingerprint.take(code, rules, games=self.games, batch_size=self.batch_size)

    def with_first_player_of(self, other: Self) -> Self:
        """It takes over that player's fingerprint, so that it need not be asked again."""
        participants = [other.participants[0], *self.participants[1:]]
        sent = [other.sent[0], *self.sent[1:]]
        return dataclasses.replace(self, participants=participants, sent=sent, is_examined=True)

    @property
    def is_batched(self) -> bool:
        return any(traits(player).core().is_batched for player in self.players)

    def shard_size(self, sharding: Sharding, *, at_least: int) -> int:
        """Few enough games that losing a shard costs little, and that a shard fits in memory."""
        size = min(sharding.games, int(_SHARD_SECONDS / self.core().seconds_per_game))
        if self.is_batched:
            # Enough to refill a batch's seats, at a speed that cannot be known.
            size = min(max(size, self.batch_size), 4 * self.batch_size, sharding.games)
        return max(min(size, max(_SHARD_TURNS // self.max_turns, 1000)), at_least)

    def task_size(self, sharding: Sharding, threads: int, workers: int) -> int:
        """A worker returns nothing before its task ends, so a slow one gets a game a thread."""
        size = self.shard_size(sharding, at_least=threads)
        if self.is_batched:
            # Such tasks are few and long, so each worker gets the same number of them.
            tasks = workers * math.ceil(self.games / (workers * size))
            return min(size, max(math.ceil(self.games / tasks), _LEAST_BATCHED_TASK))
        if any(traits(player).core().calls_user for player in self.players):
            # A function of one position may be slow, so even a short job goes to many workers.
            return min(size, max(self.games // 64, threads))
        return size

    def play(
        self,
        shards: Iterator[tuple[range, _native.Finished]],
        threads: int,
        tick: Callable[[], object],
        *,
        may_stop_early: bool = False,
    ) -> None:
        """Play each shard's games into its `Finished`, on this thread and `threads - 1` others.

        Players that call the user's code begin a shard as soon as the one before leaves a seat
        free. This thread runs `tick` every 50 ms. If that raises, the play stops.

        A search overlaps its evaluator by playing twice as many games at once. That would only
        delay a job that `may_stop_early`.
        """
        supply = ((games.start, games.stop, finished) for games, finished in shards)
        batch_size = min(self.batch_size, self.games)
        overlap = threads > 1 and self.games > batch_size and not may_stop_early
        self.core().play(lambda: next(supply, None), batch_size, overlap, threads, tick)

    def table(self, played: _native.PlayedGames) -> pa.Table:
        games = np.arange(played.first, played.first + played.count)
        seats = np.array(self.pairings)[games % len(self.pairings)]
        red, blue = (arrow.labels(self.names, seats[:, side]) for side in range(2))
        return to_table(played.columns, played.first, red, blue)

    def encode(self, played: _native.PlayedGames) -> bytes:
        """The shard of these games."""
        return shard.encode(self.table(played), self.settings, self.games)


def even(games: int, most: int) -> int:
    """A user's count of games."""
    if (games := _native.integer(games, "games", 2, most)) % 2:
        raise ValueError(f"games must be even, to play each opening with both colours, not {games}")
    return games
