"""What picks a move.

>>> from phutball import players
>>> players.parse("greedy").choose("ball h17 men h18")
Move('h17-h19')

Wherever a player is taken, its text is taken too.
"""

import abc
import dataclasses
import os
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball import _native, _networks
from phutball._details import Detailed
from phutball._native import Batch, Move, NotationError, Position
from phutball._pickles import Versioned

__all__ = [
    "AlphaBeta",
    "Analysis",
    "Batch",
    "Engine",
    "EngineAnalysis",
    "Function",
    "Greedy",
    "Mcts",
    "Player",
    "Policy",
    "Random",
    "SearchResult",
    "parse",
]

_LEVEL_17_NODES = 20_000
"""The budget of level 17, which is what an `AlphaBeta` with no limit plays as. It never changes."""
_ENGINE_NODES = 20_000
"""The budget of an `Engine` with no limit."""


@dataclasses.dataclass(frozen=True)
class Player(Versioned, abc.ABC):
    """The type of every player. Players are immutable, and `str` gives a name or a text."""

    # Raised for one kind whenever a seed comes to give it other games, so that no folder mixes
    # the old games with the new. Random, Greedy and AlphaBeta stay at 1.
    _play_version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        if self._name is not None and not isinstance(self._name, str):
            raise TypeError(f"name must be a str, not {type(self._name).__name__}")
        if self._name is not None and not self._name.strip():
            raise ValueError("name must not be empty")
        self._core()  # Refuses bad options now rather than at the first move.

    @abc.abstractmethod
    def _core(self) -> _native.Player: ...

    def choose(self, position: Position | str, *, seed: int = 0) -> Move:
        """Its move; in mid-jump, the rest of the turn. The same seed gives the same move."""
        return self._core().choose(position, seed, [])

    def _choose_after(self, earlier: list[Position], position: Position, seed: int) -> Move:
        """Its move in a game that has been through the `earlier` positions."""
        return self.choose(position, seed=seed)

    def __str__(self) -> str:
        return self._name or self._identity

    @property
    def _name(self) -> str | None:
        return getattr(self, "name", None)

    @property
    def _identity(self) -> str:
        """All its options as text, by which a folder knows whose games it holds."""
        return self._text()

    def _text(self, **in_place: Any) -> str:
        fields = dataclasses.fields(self)
        values = {f.name: getattr(self, f.name) for f in fields} | in_place
        changed = (f.name for f in fields if values[f.name] != f.default)
        options = ",".join(f"{name}={_option_text(values[name])}" for name in changed)
        return f"{self._kind}:{options}" if options else self._kind

    @property
    def _raised_version(self) -> dict[str, int]:
        """Version 1 goes unsaid, as in the folders that were written before kinds had versions."""
        return {self._kind: self._play_version} if self._play_version > 1 else {}

    @property
    def _kind(self) -> str:
        return type(self).__name__.lower()


@dataclasses.dataclass(frozen=True)
class Random(Player):
    """Draws each action uniformly from the legal ones, own goals included."""

    def _core(self) -> _native.Player:
        return _native.Player.random()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Greedy(Player):
    """Jumps if that gains ground, and otherwise builds toward its goal. The anchor of all ratings.

    `noise` is the share of turns that it plays as `Random`.
    """

    noise: float = 0.0

    def _core(self) -> _native.Player:
        return _native.Player.greedy(self.noise)


@dataclasses.dataclass(frozen=True)
class Analysis(Versioned):
    """What an engine makes of a position.

    `score` is the mover's advantage in rows. A win on the `n`th turn from now, both sides' turns
    counted, scores `1000 - n`, and such a loss `n - 1000`. `line` begins with `move`, and `depth`
    is that of the last iteration finished.
    """

    move: Move
    score: float
    line: tuple[Move, ...]
    depth: int
    nodes: int


@dataclasses.dataclass(frozen=True, kw_only=True)
class AlphaBeta(Player):
    """The classic engine: a selective search over whole turns, whose play never changes.

    It stops at whichever of `depth`, `nodes` and `seconds` comes first; with none of them, at
    20,000 nodes. Without `seconds` its play is reproducible. `noise` is the share of turns that
    it plays as `Random`.
    """

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    noise: float = 0.0

    def analyse(self, position: Position | str, *, seed: int = 0) -> Analysis:
        """Search a position, without noise. The seed breaks ties between moves."""
        (found,) = self._core().analyse(position, seed, 1)
        return Analysis(found.line[0], float(found.score), found.line, found.depth, found.nodes)

    def _core(self) -> _native.Player:
        unlimited = self.depth is None and self.nodes is None and self.seconds is None
        nodes = _LEVEL_17_NODES if unlimited else self.nodes
        return _native.Player.alpha_beta(self.depth, nodes, self.seconds, self.noise)


@dataclasses.dataclass(frozen=True)
class EngineAnalysis(Analysis):
    """An `Analysis`, with what only the learned engine can tell. Its `line` leads to its score.

    Short of a win or a loss, `score` is the logarithm of the odds of a win, which near the centre
    is about the mover's advantage in rows.
    """

    value: float
    """From -1 to 1: an estimate of the mover's chance of winning, less that of losing."""
    proved: bool
    """Whether the score is a win or a loss that is proved to come that soon, or sooner."""
    alternatives: tuple["EngineAnalysis", ...]
    """The next best moves, in order."""


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Engine(Player):
    """The learned engine: a search in which a small network judges positions and moves.

    >>> Engine(nodes=1000).analyse("ball h17 men h18").value
    1.0

    It stops at whichever of `nodes`, `seconds` and `depth` comes first; with none of them, at
    20,000 nodes. On one thread and without `seconds`, it plays alike on every machine.

    Args:
        threads: How many share each search.
        noise: The share of turns that it plays as `Random`.
        network: The path of a network to use in place of the one that comes with the package. It
            is read at once, so the player stays the same whatever becomes of the file.
    """

    nodes: int | None = None
    seconds: float | None = None
    depth: int | None = None
    threads: int = 1
    noise: float = 0.0
    network: str | os.PathLike[str] | None = None

    _plausible_noise: ClassVar[float] = 0.0
    _own_weights: ClassVar[_networks.Weights | None] = None

    def __post_init__(self) -> None:
        if self.network is not None:
            vars(self).update(
                _own_weights=_networks.Weights.load(self.network), network=os.fspath(self.network)
            )
        super().__post_init__()

    def analyse(self, position: Position | str, *, top: int = 1, seed: int = 0) -> EngineAnalysis:
        """Search a position for its `top` best moves, without noise. The seed settles near ties."""

        def whole(found: _native.Analysis, *others: EngineAnalysis) -> EngineAnalysis:
            basics = found.line[0], float(found.score), found.line, found.depth, found.nodes
            return EngineAnalysis(*basics, found.value, found.proved, others)

        best, *others = self._core().analyse(position, seed, top)
        return whole(best, *map(whole, others))

    def _choose_after(self, earlier: list[Position], position: Position, seed: int) -> Move:
        """It takes care not to go round in circles."""
        return self._core().choose(position, seed, earlier)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        return self._text()

    @property
    def _identity(self) -> str:
        """A network is known by what is in its file, wherever that is."""
        network = self._own_weights and f"sha256:{self._own_weights.digest}"
        is_default = (self.nodes, self.seconds, self.depth) == (_ENGINE_NODES, None, None)
        return self._text(network=network, nodes=None if is_default else self.nodes)

    def _core(self) -> _native.Player:
        unlimited = self.depth is None and self.nodes is None and self.seconds is None
        return _native.Player.engine(
            (self._own_weights or _networks.shipped()).core,
            self.depth,
            _ENGINE_NODES if unlimited else self.nodes,
            self.seconds,
            self.threads,
            self.noise,
            self._plausible_noise,
        )

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_own_weights": self._own_weights and self._own_weights.file}

    def _restore(self, state: dict[str, Any]) -> None:
        file = state["_own_weights"]
        weights = file and _networks.Weights(file, "the pickled network")
        vars(self).update(state, _own_weights=weights)


@dataclasses.dataclass(frozen=True, eq=False)
class SearchResult(Detailed[_native.SearchResult]):
    """What a tree search found in B positions, each in its mover's frame.

    The properties are made when they are first read.
    """

    _DETAILS = ("visits", "action_values", "lines")

    actions: NDArray[np.int64]
    """`(B,)`: the action to play."""
    policy: NDArray[np.float32]
    """`(B, num_actions)`: the improved policy, which is 0 for illegal actions and sums to 1."""
    values: NDArray[np.float32]
    """`(B,)`: the value of that policy for the side to move, from -1 to 1."""

    @property
    def visits(self) -> NDArray[np.int64]:
        """`(B, num_actions)`: the simulations that each action had. A known win gets them all."""
        return self._known_details().visits

    @property
    def action_values(self) -> NDArray[np.float32]:
        """`(B, num_actions)`: each action's mean value for the side to move; NaN if unvisited."""
        return self._known_details().action_values

    @property
    def lines(self) -> tuple[tuple[Move, ...], ...]:
        """For each position, the turns that the search expects, the first being its own.

        Moves are never flipped.
        """
        return self._known_details().lines


@dataclasses.dataclass(frozen=True)
class Mcts(Player):
    """Gumbel tree search over many games at once (Danihelka et al., 2022).

    Args:
        evaluator: Takes a `Batch` and returns `(logits, values)`, of shapes `(B, num_actions)`
            and `(B,)`. A value is from -1 to 1, for the side to move. Illegal actions' logits
            are ignored. With None, the classic engine's judgement is used.
        simulations: For each action. Each is at most one call of the evaluator for all the games.
        exact: Whether a position with a winning jump is scored as won, whatever the evaluator says.
        exploration: The scale of the Gumbel noise: 1 for training, and 0 for its best play.
        name: What to call it. Give each network its own, since only that tells their games apart.
        features: With "jumps", the evaluator's observations also show where jumps lead.
    """

    _play_version: ClassVar[int] = 3

    evaluator: Callable[[Batch], tuple[ArrayLike, ArrayLike]] | None = None
    _: dataclasses.KW_ONLY
    simulations: int = 64
    exact: bool = True
    exploration: float = 1.0
    name: str | None = None
    features: Literal["jumps"] | None = None

    def search(
        self,
        positions: Position | str | Iterable[Position | str],
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> SearchResult:
        """Search positions of one board, none of them finished, for one action each."""
        found = self._core().search(positions, seed, threads)
        return SearchResult(found.actions, found.policy, found.values)._with_details(found)

    def _core(self) -> _native.Player:
        return _native.Player.mcts(
            self.evaluator, self.simulations, self.exact, self.exploration, self.features
        )


@dataclasses.dataclass(frozen=True)
class Policy(Player):
    """Your function as a player: `fn(batch)` gives a legal action for each game of a `Batch`.

    One call serves all the games that wait for it, on the thread that you called from. `name` and
    `features` are as for `Mcts`.
    """

    fn: Callable[[Batch], ArrayLike]
    _: dataclasses.KW_ONLY
    name: str | None = None
    features: Literal["jumps"] | None = None

    def _core(self) -> _native.Player:
        return _native.Player.policy(self.fn, self.name or _function_name(self.fn), self.features)


@dataclasses.dataclass(frozen=True)
class Function(Player):
    """Your function as a player: `fn(position)` gives a whole turn, as a `Move` or its text.

    The position is never flipped. `name` is what ratings, records and stored games call it.

    >>> Function(lambda position: next(position.moves()), name="first").choose("h10")
    Move('a1')
    """

    fn: Callable[[Position], Move | str]
    _: dataclasses.KW_ONLY
    name: str | None = None

    def _core(self) -> _native.Player:
        return _native.Player.function(self.fn, self.name or _function_name(self.fn))


_KINDS: dict[str, type[Player]] = {
    "random": Random,
    "greedy": Greedy,
    "alphabeta": AlphaBeta,
    "engine": Engine,
    "mcts": Mcts,
}

# Up to 17 these never change. Each gives its own budget and noise, so that no default can move it.
_LADDER: dict[int, Player] = {
    1: Greedy(noise=0.99),
    2: Greedy(noise=0.96),
    3: Greedy(noise=0.9),
    4: Greedy(noise=0.81),
    5: Greedy(noise=0.69),
    6: Greedy(noise=0.55),
    7: Greedy(noise=0.4),
    8: Greedy(noise=0.25),
    9: Greedy(noise=0.11),
    10: Greedy(noise=0),
    11: AlphaBeta(nodes=300, noise=0.19),
    12: AlphaBeta(nodes=300, noise=0.07),
    13: AlphaBeta(nodes=300, noise=0.0),
    14: AlphaBeta(nodes=900, noise=0.0),
    15: AlphaBeta(nodes=2200, noise=0.0),
    16: AlphaBeta(nodes=6500, noise=0.0),
    # Its budget is _LEVEL_17_NODES. Stored folders call it "alphabeta", so it takes no option.
    17: AlphaBeta(noise=0.0),
    # These keep their ratings. When the engine changes, so must their nodes: see benches/rungs.py.
    18: Engine(nodes=300),
    19: Engine(nodes=600),
    20: Engine(nodes=1200),
    21: Engine(nodes=2500),
    22: Engine(nodes=6000),
    23: Engine(nodes=16_000),
    24: Engine(nodes=50_000),
    25: Engine(nodes=1_200_000),
}


def parse(text: Player | str) -> Player:
    """The player that text such as "greedy:noise=0.1" or "level:3" names, or the player itself."""
    if isinstance(text, Player):
        return text
    if callable(text) and not isinstance(text, type):
        raise TypeError(
            "a function is not yet a player. Wrap it in players.Function if it takes a position "
            "and returns a move, or in players.Policy if it takes a batch and returns actions."
        )
    if not isinstance(text, str):
        raise TypeError(
            f"a player must be one of phutball.players or its text, not {type(text).__name__}. "
            f"{_choices()}"
        )
    name, _, rest = (part.strip() for part in text.partition(":"))
    name = name.lower()
    try:
        if name == "level":
            if not (rest.isdecimal() and int(rest) in _LADDER):
                raise ValueError("there is no such level")
            return _LADDER[int(rest)]
        if name not in _KINDS:
            raise ValueError("there is no such player")
        return _KINDS[name](**_read_options(rest, _option_names(_KINDS[name])))
    except OSError as error:
        raise NotationError(
            f"cannot read the player {text[:80]!r}: {error.filename}: {error.strerror}"
        ) from None
    except (ValueError, TypeError) as error:
        raise NotationError(
            f"cannot read the player {text[:80]!r}: {error}. {_choices()}"
        ) from None


def _option_names(kind: type[Player]) -> list[str]:
    """Those that text can give. It holds no function, and so nothing that describes one."""
    fields = dataclasses.fields(kind)
    return [f.name for f in fields if f.kw_only and f.name not in ("name", "features")]


def _choices() -> str:
    forms = [
        f"{name} ({', '.join(options)})" if (options := _option_names(kind)) else name
        for name, kind in _KINDS.items()
    ]
    return (
        f"The players are level:1 to level:{len(_LADDER)}, {', '.join(forms)}; "
        "options are written as in 'alphabeta:nodes=5000,noise=0.1'."
    )


def _read_options(text: str, known: list[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for option in filter(str.strip, text.split(",")):
        name, _, value = (part.strip() for part in option.partition("="))
        name = name.lower()
        if name not in known:
            raise ValueError(f"it has no option {name[:40]!r}")
        if name in options:
            raise ValueError(f"{name} is given twice")
        options[name] = value if name == "network" else _option_value(name, value.lower())
    return options


def _option_value(name: str, text: str) -> bool | int | float:
    if text in ("true", "false"):
        return text == "true"
    try:
        number = float(text)
    except ValueError:
        raise ValueError(f"{name} needs a number, not {text[:40]!r}") from None
    return int(number) if number.is_integer() else number


def _option_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    return _function_name(value) if callable(value) else repr(float(value)).removesuffix(".0")


def _function_name(function: Any) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return str(named.__qualname__).rpartition("<locals>.")[2]
