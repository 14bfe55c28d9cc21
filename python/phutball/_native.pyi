from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Final, Literal, Self, SupportsIndex, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball._support.encoding import Encoding, Frame
from phutball.side import Side

_Features = Literal["jumps"] | None

MAX_RECORD_BYTES: int
MAX_RECORDS_BYTES: int
VERSION: str

class NotationError(ValueError):
    """Text that cannot be read."""

class IllegalMoveError(ValueError):
    """A move or an action that the rules forbid."""

class BudgetError(RuntimeError):
    """A search that ran out before it knew the answer. It never stands for "no"."""

@final
class Rules:
    """The size of the board and the options of play. Its text is "19x15" or "9x7,must-continue".

    Args:
        rows: From 3 to 25.
        cols: From 1 to 25.
        must_continue: Whether a jump goes on for as long as a hop is possible.
    """

    def __new__(cls, rows: int = 19, cols: int = 15, *, must_continue: bool = False) -> Self: ...
    @staticmethod
    def parse(text: str) -> Rules:
        """Read `text` such as "9x7" or "19x15,must-continue", with the rows first."""

    @property
    def rows(self) -> int:
        """How many rows the board has, the goal lines included."""
    @property
    def cols(self) -> int:
        """How many columns the board has."""
    @property
    def must_continue(self) -> bool:
        """Whether a jump goes on while a hop is possible."""

    @property
    def num_actions(self) -> int:
        """A placement for each point, eight hops, and stop."""

    @property
    def observation_shape(self) -> tuple[int, int, int]:
        """`(3, rows, cols)`, the shape of an observation with no `features`."""

    def __setstate__(self, version: int) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Move:
    """A whole turn, from its `text`: a placement such as "h11", or a jump such as "k6-g9-g11".

    In mid-jump it is the rest of the turn, and "stop" ends the turn where the ball is. `str`
    gives its text.
    """

    def __new__(cls, text: Move | str) -> Self: ...
    @property
    def is_jump(self) -> bool:
        """False for a placement."""

    @property
    def points(self) -> tuple[str, ...]:
        """A placement's point, or the ball's point and every landing point."""

    def __setstate__(self, version: int) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Position:
    """A state of the game: immutable, hashable and picklable, with no history and no counters.

    `str` gives a diagram, and a notebook shows a picture.

    Args:
        ball: Its point, such as "h10". By default, the centre.
        men: Their points.
        turn: The side to move.
        rules: By default, 19x15.
    """

    def __new__(
        cls,
        ball: str | None = None,
        men: Iterable[str] = (),
        *,
        turn: Side | str = "red",
        rules: Rules | str | None = None,
    ) -> Self: ...
    @staticmethod
    def from_array(
        board: ArrayLike, *, turn: Side | str = "red", rules: Rules | str | None = None
    ) -> Position:
        """The position with this `board` and `turn`. Without `rules`, its shape gives the size."""

    @staticmethod
    def parse(text: str, *, rules: Rules | str | None = None) -> Position:
        """Read a position's `text` or its diagram. `rules` apply to text that names none."""

    @property
    def ball(self) -> str:
        """The ball's point, which may lie one row behind a goal line."""

    @property
    def men(self) -> tuple[str, ...]:
        """The men's points, by row and then by column."""

    @property
    def turn(self) -> Side:
        """The side to move; in a finished game, the one that did not move last."""

    @property
    def winner(self) -> Side | None:
        """The side that has won, or None."""

    @property
    def is_jumping(self) -> bool:
        """Whether the mover is in the middle of a jump."""

    @property
    def rules(self) -> Rules:
        """Its `Rules`."""
    @property
    def board(self) -> NDArray[np.int8]:
        """`int8 (rows, cols)`: 0 for a free point, 1 for a man and 2 for the ball.

        It is never flipped, so `board[r, c]` is on row `r + 1`. A ball behind a goal line is
        shown on that line.
        """

    @property
    def text(self) -> str:
        """One line that holds everything, for `Position.parse`."""

    def play(self, move: Move | str) -> Position:
        """The position after `move`, which is a whole turn."""

    def jumps(self, *, distinct: bool = False) -> Iterator[Move]:
        """A lazy iterator over every path, or with `distinct` over one path for each outcome.

        There can be billions, in no set order. Telling outcomes apart takes memory, so past 5
        million boards it raises `BudgetError`.
        """

    def moves(self) -> Iterator[Move]:
        """A lazy iterator over the placements, and then the distinct jumps."""

    def afterstates(
        self, *, max_jumps: int, features: _Features = None, frame: Frame = "mover"
    ) -> Afterstates:
        """What one turn can reach: every placement, and the distinct jumps.

        Args:
            max_jumps: The most jumps to list, up to a million.
            features: As for `observation`.
            frame: As for `observation`. Each has its own ball in the centre.
        """

    def observation(
        self, *, features: _Features = None, frame: Frame = "mover"
    ) -> NDArray[np.int8]:
        """`int8 (planes, rows, cols)` of zeros and ones, in the mover's frame.

        The three planes hold the men, the ball, and all ones in mid-jump. `features="jumps"`
        adds six that show where jumps lead.

        `frame="ball"` rolls the planes, as `np.roll` does, until the ball lies at row index
        `(rows - 1) // 2` and column index `cols // 2`. Only the ball's own plane stays as it is.
        """

    def action_mask(self, *, frame: Frame = "mover") -> NDArray[np.bool_]:
        """`bool (num_actions,)` in the mover's frame: true for each legal action.

        It is all false in a finished game. With `frame="ball"`, the placements are rolled as the
        observation is.
        """

    def step(self, action: SupportsIndex, *, frame: Frame = "mover") -> Position:
        """The position after one `action` in this `frame`, which need not end the turn."""

    def actions(self, move: Move | str, *, frame: Frame = "mover") -> list[int]:
        """The actions in this `frame` that make a `move`, with the final stop if it needs one."""

    def _repr_svg_(self) -> str: ...
    def _repr_html_(self) -> str: ...
    def __setstate__(self, version: int) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Afterstates:
    """The positions that one turn can reach, for value learners."""

    @property
    def moves(self) -> tuple[Move, ...]:
        """Each `Move`."""
    @property
    def observations(self) -> NDArray[np.int8]:
        """`int8 (len(moves), planes, rows, cols)`, as the side that moves next sees them."""

    @property
    def winners(self) -> tuple[Side | None, ...]:
        """For each move, the side that has won after it, or None."""

    @property
    def complete(self) -> bool:
        """False if `max_jumps` left jumps out."""

@final
class Positions:
    """B positions of one board, which are stepped, encoded and searched for jumps in one call.

    It is immutable, and calls release the GIL. `many[i]` is a `Position`, and a slice, indices
    or a mask give a `Positions`. A wrong board, turn, action or index is an error that names its
    row.

    A method with `threads` shares a large batch among so many, by default one for each core.
    Pass 1 where your own workers already fill the cores.

    Args:
        positions: Any positions, puzzles or texts. A generator may yield at most 4,194,304.
        rules: For text that names no board. By default, those of the first position.
    """

    def __new__(
        cls, positions: Iterable[Position | str], *, rules: Rules | str | None = None
    ) -> Self: ...
    @staticmethod
    def from_arrays(
        boards: ArrayLike,
        turns: ArrayLike | None = None,
        *,
        jumping: ArrayLike | None = None,
        rules: Rules | str | None = None,
    ) -> Positions:
        """The positions with these `boards`, which are `(B, rows, cols)` and not flipped.

        Args:
            turns: `(B,)`, with 0 for Red and 1 for Blue. By default Red is to move.
            jumping: `bool (B,)`, true in mid-jump.
            rules: By default, the shape gives the size.
        """

    @staticmethod
    def unpack(packed: ArrayLike, *, rules: Rules | str | None = None) -> Positions:
        """The positions in the `packed` array that `pack` gave, under the same `rules`."""

    @staticmethod
    def concat(batches: Iterable[Positions]) -> Positions:
        """The positions of several `batches`, one after another."""

    def pack(self) -> NDArray[np.uint8]:
        """`uint8 (B, K)`: all of each position but its rules, for `unpack` in any later release.

        Unlike `boards`, it keeps a jump under way and a ball behind a goal line. K is `3 +
        ceil(rows * cols / 8)`, which is 39 on 19x15. Unpacked, a position takes 136 bytes.
        """

    @property
    def rules(self) -> Rules:
        """The `Rules` of all of them."""
    @property
    def boards(self) -> NDArray[np.int8]:
        """`int8 (B, rows, cols)`: 0 for a free point, 1 for a man and 2 for the ball.

        They are never flipped.
        """

    @property
    def turns(self) -> NDArray[np.int8]:
        """`int8 (B,)`: the side to move, 0 for Red and 1 for Blue."""

    @property
    def winners(self) -> NDArray[np.int8]:
        """`int8 (B,)`: 0 if Red has won, 1 if Blue has, and otherwise -1."""

    @property
    def is_jumping(self) -> NDArray[np.bool_]:
        """`bool (B,)`: whether the mover is in the middle of a jump."""

    def observations(
        self, *, features: _Features = None, frame: Frame = "mover", threads: int | None = None
    ) -> NDArray[np.int8]:
        """`int8 (B, planes, rows, cols)`, each as its mover sees it, made on `threads`.

        The planes, `features` and `frame` are those of `Position.observation`.
        """

    def action_masks(
        self, *, frame: Frame = "mover", threads: int | None = None
    ) -> NDArray[np.bool_]:
        """`bool (B, num_actions)` in this `frame`, made on `threads`.

        It is true for each legal action, and so all false in a finished game.
        """

    def step(
        self, actions: ArrayLike, *, frame: Frame = "mover", threads: int | None = None
    ) -> Positions:
        """The positions after `actions`, which are `(B,)` in this `frame`, on `threads`.

        A finished game stays as it is, whatever its action.
        """

    def jumps(self, *, max_jumps: int = 64, threads: int | None = None) -> JumpList:
        """A `JumpList` of the distinct outcomes of each position's jumps, found on `threads`.

        Forward hops are tried first, and in mid-jump stopping counts as a jump. The work is
        bounded: each position gives up to `max_jumps`, which may be a million at most. With
        `must_continue` many paths can lead to few outcomes, so it also gives up after `1024 + 16
        * max_jumps` boards, or 5 million.
        """

    @staticmethod
    def _unpack(version: int, rules: str, bytes: bytes) -> Positions: ...
    def _repr_html_(self) -> str: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Position]: ...
    @overload
    def __getitem__(self, key: int | np.integer[Any], /) -> Position: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any], /) -> Positions: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class JumpList:
    """The J distinct outcomes of the jumps of B positions, those of each position together."""

    @property
    def owners(self) -> NDArray[np.int64]:
        """`int64 (J,)`: for each jump, the index of the position that it starts from."""

    @property
    def after(self) -> Positions:
        """A `Positions` with the position after each jump."""

    @property
    def complete(self) -> NDArray[np.bool_]:
        """`bool (B,)`: false for each position that may have more jumps than are listed."""

    @property
    def moves(self) -> tuple[Move, ...]:
        """A `Move` for each jump. They are made when first asked for."""

    def __len__(self) -> int: ...

@final
class Batch:
    """The B games that wait for a policy or an evaluator. Build one to call such a function.

    Args:
        positions: Any positions of one board, or their texts.
        features: With "jumps", the observations also show where jumps lead.
        frame: With "ball", the observations and the masks are rolled around the ball.
    """

    def __new__(
        cls,
        positions: Iterable[Position | str],
        *,
        features: _Features = None,
        frame: Frame = "mover",
    ) -> Self: ...
    @property
    def positions(self) -> Positions:
        """The `Positions` themselves, which are never flipped."""

    @property
    def observations(self) -> NDArray[np.int8]:
        """`int8 (B, planes, rows, cols)`, each in its mover's frame or its ball's."""

    @property
    def action_masks(self) -> NDArray[np.bool_]:
        """`bool (B, num_actions)` in the same frames: true for each legal action."""

    def __len__(self) -> int: ...

def perft(position: Position | str, depth: int) -> int:
    """Count the sequences of `depth` turns from `position`, to check another program's moves.

    A turn is a placement or a distinct outcome of a jump.
    """

# What follows serves the package alone.

def as_position(position: Position | str | None, rules: Rules | str | None = None) -> Position: ...

_Fields = dict[str, Any]  # Those of one of the package's records.
_Columns = dict[str, NDArray[Any]]

def turns_to_end(score: float) -> int | None: ...
def resolve(position: Position, move: Move | str) -> tuple[Move, Position]: ...
def actions_of(start: Position, moves: Sequence[Move]) -> list[int]: ...
def moves_from(start: Position, actions: Sequence[int]) -> list[Move]: ...
def with_turn(position: Position, side: Side) -> Position: ...
def ball_row(position: Position, side: Side) -> int: ...
def with_handicap(start: Position, side: Side | str, rows: int) -> Position: ...
def status(position: Position, resigned: Side | None) -> str: ...
def is_own_goal(position: Position) -> bool: ...
def may_stop(position: Position) -> bool: ...
def landings(position: Position) -> dict[str, int]: ...
def actions_in(position: Position, frame: Frame) -> list[int]: ...
def target(position: Position, action: int) -> str | tuple[int, int] | None: ...
def check_games(
    columns: _Columns, rules: Rules | None, first_row: int
) -> tuple[_Columns, Rules | None]: ...
def list_turns(rules: Rules, source: Source) -> _Columns: ...
def random_mask(len: int, count: int, seed: int) -> NDArray[np.bool_]: ...
def chosen_rows(key: object, len: int, item: str) -> NDArray[np.int64]: ...
def integer(value: object, name: str, low: int, high: int) -> int: ...
def is_position(text: str) -> bool: ...
def locate(point: str) -> tuple[int, int]: ...
def point_name(row: int, col: int) -> str: ...
def read_record(text: str, rules: Rules | str | None = None) -> Record: ...
def write_record(
    tags: Sequence[tuple[str, str]],
    start: Position,
    moves: Sequence[Move],
    comments: Sequence[tuple[int, str]],
    resigned: Side | None,
) -> str: ...
def resigned_in(comment: str) -> Side | None: ...
def in_parts(batch: Batch, rows: int, work: Callable[[int], object]) -> None: ...
def thread_count(threads: int | None) -> int: ...
def winning_jump(position: Position | str, max_nodes: int) -> Move | None: ...
def threat(position: Position | str, max_nodes: int) -> Move | None: ...
def defences(position: Position | str, max_nodes: int) -> list[Move]: ...
def winning_placements(position: Position | str, max_nodes: int) -> list[Move]: ...
def puzzles(
    kind: str,
    count: int,
    length: tuple[int | None, int | None],
    rules: Rules | str | None,
    seed: int,
    network: Network,
) -> list[tuple[Position, list[Move], int, int | None]]: ...
def forced_win(
    network: Network,
    position: Position | str,
    turns: int,
    max_nodes: int | None,
    seconds: float | None,
) -> tuple[Move, int] | None: ...
def quickest_wins(
    network: Network, position: Position, turns: int, max_nodes: int
) -> tuple[list[Move], int] | None: ...
def review_game(
    player: Player,
    start: Position,
    moves: Sequence[Move],
    threads: int | None,
    tick: Callable[[float], object],
) -> list[_Fields]: ...

@final
class Proof:
    position: Final[Position]
    winner: Final[Side]
    turns: Final[int]
    size: Final[int]
    def __new__(cls, file: bytes) -> Self: ...
    def to_bytes(self) -> bytes: ...
    def choose(self, position: Position | str) -> Move: ...
    def line(self) -> tuple[Move, ...]: ...
    def check(self) -> None: ...

@final
class Record:
    tags: Final[dict[str, str]]
    positions: Final[tuple[Position, ...]]
    moves: Final[tuple[Move, ...]]
    comments: Final[dict[int, str]]
    resigned: Final[Side | None]

@final
class Records:
    def __new__(cls, text: str) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> Record: ...

@final
class Proving:
    def __new__(
        cls,
        network: Network,
        position: Position,
        max_nodes: int | None,
        seconds: float | None,
        max_megabytes: int,
        threads: int | None,
        checkpoint: tuple[str, bytes] | None,
    ) -> Self: ...
    def run(self, tick: Callable[[int, int], object]) -> Proof: ...
    def to_bytes(self) -> bytes: ...

@final
class Network:
    BYTES: Final[int]
    TERMS: Final[int]
    def __new__(cls, file: bytes) -> Self: ...
    @staticmethod
    def calibration_terms(rules: Rules, nodes: int, score: float) -> list[float]: ...
    def calibrated(self, coefficients: Sequence[float]) -> Network: ...
    def instinct(self, position: Position) -> tuple[float, list[Move]]: ...
    def to_bytes(self) -> bytes: ...

@final
class Lessons:
    def __new__(cls, size: int) -> Self: ...
    def __len__(self) -> int: ...
    def extend(
        self,
        positions: Positions,
        rows: NDArray[np.int64],
        afters: NDArray[np.int64],
        values: NDArray[np.float32],
    ) -> None: ...

@final
class Learner:
    def __new__(cls, start: Network | None, seed: int) -> Self: ...
    def learn(
        self,
        lessons: Lessons,
        steps: int,
        batch_size: int,
        rate: float,
        seed: int,
        threads: int | None,
    ) -> tuple[float, float]: ...
    def network(self) -> Network: ...
    def state(self) -> tuple[NDArray[np.float32], int]: ...
    def restore(self, numbers: NDArray[np.float32], steps: int) -> None: ...

@final
class Player:
    @staticmethod
    def random() -> Player: ...
    @staticmethod
    def greedy(noise: float) -> Player: ...
    @staticmethod
    def alpha_beta(
        depth: int | None, nodes: int | None, seconds: float | None, noise: float
    ) -> Player: ...
    @staticmethod
    def engine(
        network: Network,
        depth: int | None,
        nodes: int | None,
        seconds: float | None,
        threads: int,
        noise: float,
        plausible_noise: float,
    ) -> Player: ...
    @staticmethod
    def mcts(
        evaluator: Callable[[Batch], object] | None,
        options: dict[str, object],
        encoding: Encoding,
    ) -> Player: ...
    def search(
        self, positions: object, frame: Frame, seed: int, threads: int | None
    ) -> _Fields: ...
    @staticmethod
    def policy(fn: Callable[[Batch], ArrayLike], name: str, encoding: Encoding) -> Player: ...
    @staticmethod
    def function(fn: Callable[[Position], Move | str], name: str) -> Player: ...
    def analyse(self, position: Position | str, seed: int) -> _Fields: ...
    def rank(
        self, position: Position | str, seed: int, top: int
    ) -> list[tuple[_Fields, float, bool]]: ...
    calls_user: Final[bool]
    is_batched: Final[bool]
    seconds_per_turn: Final[float]
    def choose(self, position: Position | str, seed: int, earlier: Sequence[Position]) -> Move: ...
    def choose_each(
        self, positions: object, numbers: Sequence[int], seed: int, threads: int | None
    ) -> list[Move]: ...

@final
class Setup:
    starts: Final[list[Position]]
    opening: Final[tuple[int, int]]
    def __new__(
        cls, rules: Rules | str | None, start: object, opening: object, max_turns: int
    ) -> Self: ...

@final
class Job:
    def __new__(
        cls,
        setup: Setup,
        players: Sequence[Player],
        pairings: Sequence[tuple[int, int]],
        games_per_opening: int,
        starts_in_turn: bool,
        resign: float | None,
        seed: int,
    ) -> Self: ...
    seconds_per_game: Final[float]
    def play(
        self,
        supply: Callable[[], tuple[int, int, Finished] | None],
        batch_size: int,
        overlap: bool,
        threads: int,
        tick: Callable[[], object],
    ) -> None: ...

@final
class Actor:
    def __new__(cls) -> Self: ...
    def play(
        self,
        job: Job,
        label: str,
        games: int,
        batch_size: int,
        threads: int,
        tick: Callable[[int], object],
    ) -> None: ...
    ended: Final[list[tuple[int, str]]]
    def columns(self, first: int, count: int) -> _Columns: ...
    def forget(self, count: int) -> None: ...
    def save(self) -> tuple[int, list[_Fields]]: ...
    def load(self, job: Job, saved: tuple[int, list[_Fields]]) -> None: ...

@final
class Source:
    def __new__(cls, name: str, rows: NDArray[np.int64], indices: NDArray[np.int64]) -> Self: ...
    def reserve(self, entries: int) -> None: ...
    def extend(self, columns: _Columns) -> None: ...

@final
class Finished:
    def __new__(cls) -> Self: ...
    count: Final[int]
    def take(self, shortest: int) -> list[PlayedGames]: ...
    def take_from(self, first: int) -> PlayedGames | None: ...

@final
class PlayedGames:
    first: Final[int]
    count: Final[int]
    columns: Final[_Columns]

@final
class Rows:
    def __new__(cls, rules: Rules, source: Source) -> Self: ...

@final
class Batches:
    def __new__(
        cls,
        rules: Rules,
        shuffle: bool,
        mirror: bool,
        seed: int,
        part: int,
        encoding: Encoding,
    ) -> Self: ...
    def permutation(self, count: int) -> list[int]: ...
    def take(self, size: int, supply: Callable[[], list[Rows] | None]) -> _Fields | None: ...

# What Gymnasium's `reset` and `step` return.
_Observed = tuple[NDArray[np.int8], dict[str, Any]]
_Transition = tuple[NDArray[np.int8], Any, Any, Any, dict[str, Any]]

@final
class Ended:
    indices: Final[list[int]]
    lengths: Final[list[int]]
    observation: Final[NDArray[np.int8]]
    info: Final[dict[str, Any]]

# One game in a pickle: phase, agent, position, turns, steps, and the two random states.
_Saved = tuple[str, str, str, int, int, int, int]

@final
class Envs:
    def __new__(
        cls,
        *,
        num_envs: int,
        setup: Setup,
        encoding: Encoding,
        shaping: float,
        plays: str,
        on_illegal: str,
        autoreset: str,
        max_episode_steps: int | None,
        threads: int | None,
        seed: int,
    ) -> Self: ...
    def set_league(
        self,
        players: dict[int, Player],
        members: list[int],
        weights: ArrayLike | None,
        is_ladder: bool,
        reported: list[str],
    ) -> set[int]: ...
    def reset(self, seeds: Sequence[tuple[int, int | None]], start: object) -> None: ...
    def step(self, actions: ArrayLike, copy: bool) -> tuple[_Transition, Ended | None]: ...
    def step_one(self, action: SupportsIndex) -> _Transition: ...
    def observe(self, copy: bool) -> _Observed: ...
    def observe_one(self) -> _Observed: ...
    def sample_actions(self) -> NDArray[np.int64]: ...
    positions: Final[tuple[Position, ...]]
    def save(self) -> list[_Saved]: ...
    def save_opponents(self) -> list[tuple[int, int, int]]: ...
    def load(self, saved: Sequence[_Saved], opponents: Sequence[tuple[int, int, int]]) -> None: ...
