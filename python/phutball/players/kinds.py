"""The kinds of player."""

import abc
import dataclasses
import os
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

from numpy.typing import ArrayLike

from phutball import _native
from phutball._native import Batch, Move, Position
from phutball._support import networks
from phutball._support.encoding import Encoding
from phutball._support.pickles import Versioned
from phutball.players.identity import DEFAULT_NODES
from phutball.players.results import Analysis, EngineAnalysis, SearchResult
from phutball.players.traits import Code, Traits


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Player(Versioned, abc.ABC):
    """The type of every player. Players are immutable, and `str` gives a name or a text.

    `name` is what ratings, records and stored games call it.
    """

    name: str | None = dataclasses.field(default=None, kw_only=True)

    # Raised for one kind whenever a seed comes to give it other games, so that no folder mixes
    # the old games with the new. Random, Greedy and AlphaBeta stay at 1.
    _play_version: ClassVar[int] = 1

    def __post_init__(self) -> None:
        for option in ("name", "version"):
            if (word := getattr(self, option, None)) is None:
                continue
            if not isinstance(word, str):
                raise TypeError(f"{option} must be a str, not {type(word).__name__}")
            if not word.strip():
                raise ValueError(f"{option} must not be empty")
        self._core()  # Refuses bad options now rather than at the first move.

    @abc.abstractmethod
    def _core(self) -> _native.Player: ...

    def choose(self, position: Position | str, *, seed: int = 0) -> Move:
        """Its move; in mid-jump, the rest of the turn. The same seed gives the same move."""
        return self._core().choose(position, seed, [])

    def __str__(self) -> str:
        return self.name or self._spelled()

    def __repr__(self) -> str:
        options = (f"{name}={value!r}" for name, value in self._changed().items())
        return f"{type(self).__name__}({', '.join(options)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._compared == other._compared

    def __hash__(self) -> int:
        return hash(self._traits().identity)

    @property
    def _compared(self) -> tuple[object, ...]:
        functions = [value for value in self._changed().values() if callable(value)]
        own = self._traits()
        return own.identity, self.name, own.version, functions

    def _traits(self) -> Traits:
        usual: dict[str, Any] = {"core": self._core, "play_version": self._play_version}
        usual |= {"text": self._spelled(), "version": getattr(self, "version", None)}
        return Traits(**usual | self._own_traits())

    def _own_traits(self) -> dict[str, Any]:
        """The fields of `Traits` that its kind sets."""
        return {}

    def _changed(self, **in_place: Any) -> dict[str, Any]:
        """The options that are not at their defaults, with the name last."""
        fields = sorted(dataclasses.fields(self), key=lambda field: field.name == "name")
        values = {f.name: getattr(self, f.name) for f in fields} | in_place
        return {f.name: values[f.name] for f in fields if values[f.name] != f.default}

    def _spelled(self, **in_place: Any) -> str:
        changed = self._changed(**in_place, version=None)
        options = ",".join(f"{name}={_option_text(value)}" for name, value in changed.items())
        return ":".join(filter(None, [type(self).__name__.lower(), options]))


def traits(player: Player) -> Traits:
    """The package's only way into a player."""
    return player._traits()


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Random(Player):
    """Draws each action uniformly from the legal ones, own goals included."""

    def _core(self) -> _native.Player:
        return _native.Player.random()


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Greedy(Player):
    """Jumps if that gains ground, and otherwise builds toward its goal. The anchor of all ratings.

    `noise` is the share of turns that it plays as `Random`.
    """

    noise: float = 0.0

    def _core(self) -> _native.Player:
        return _native.Player.greedy(self.noise)


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
        return Analysis(**_with_move(self._core().analyse(position, seed)))

    def _own_traits(self) -> dict[str, Any]:
        return {"analyse": self.analyse}

    def _core(self) -> _native.Player:
        return _native.Player.alpha_beta(*_limits(self), self.noise)


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
    _own_weights: ClassVar[networks.Weights | None] = None

    def __post_init__(self) -> None:
        if self.network is not None:
            vars(self).update(
                _own_weights=networks.Weights.load(self.network), network=os.fspath(self.network)
            )
        super().__post_init__()

    def analyse(self, position: Position | str, *, top: int = 1, seed: int = 0) -> EngineAnalysis:
        """Search a position for its `top` best moves, without noise. The seed settles near ties."""
        best, *others = (
            EngineAnalysis(**_with_move(found), value=value, proved=proved, alternatives=())
            for found, value, proved in self._core().rank(position, seed, top)
        )
        return dataclasses.replace(best, alternatives=tuple(others))

    def _own_traits(self) -> dict[str, Any]:
        """A network is known by what is in its file, wherever that is."""
        network = self._own_weights and f"sha256:{self._own_weights.digest}"
        is_default = _limits(self) == (None, DEFAULT_NODES, None)
        text = self._spelled(network=network, nodes=None if is_default else self.nodes)
        return {"text": text, "analyse": self.analyse, "rank": self.analyse}

    def _core(self) -> _native.Player:
        network, noises = (
            (self._own_weights or networks.shipped()).core,
            (self.noise, self._plausible_noise),
        )
        return _native.Player.engine(network, *_limits(self), self.threads, *noises)

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_own_weights": self._own_weights and self._own_weights.file}

    def _restore(self, state: dict[str, Any]) -> None:
        file = state["_own_weights"]
        weights = file and networks.Weights(file, "the pickled network")
        vars(self).update(state, _own_weights=weights)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Mcts(Player):
    """Gumbel tree search over many games at once (Danihelka et al., 2022).

    Args:
        evaluator: Takes a `Batch` and returns `(logits, values)`, of shapes `(B, num_actions)`
            and `(B,)`. A value is from -1 to 1, for the side to move. Illegal actions' logits
            are ignored. With None, the classic engine's judgement is used.
        simulations: For each action. Each is at most one call of the evaluator for all the games.
        exact: Whether a position with a winning jump is scored as won, whatever the evaluator says.
        exploration: The scale of the Gumbel noise: 1 for training, and 0 for its best play.
        features: With "jumps", the evaluator's observations also show where jumps lead.
        version: Your word that this is the same player as any other with this version. Without
            it, the evaluator's answers must show that before stored games are used.
    """

    _play_version: ClassVar[int] = 3

    evaluator: Callable[[Batch], tuple[ArrayLike, ArrayLike]] | None = None
    _: dataclasses.KW_ONLY
    simulations: int = 64
    exact: bool = True
    exploration: float = 1.0
    features: Literal["jumps"] | None = None
    version: str | None = None

    def search(
        self,
        positions: Position | str | Iterable[Position | str],
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> SearchResult:
        """Search positions of one board, none of them finished, for one action each."""
        return SearchResult(**self._core().search(positions, seed, threads))

    def _own_traits(self) -> dict[str, Any]:
        code = (
            Code(self.evaluator, "evaluation", _encoding(self))
            if self.evaluator is not None
            else None
        )
        return {"code": code, "search": self.search}

    def _core(self) -> _native.Player:
        return _native.Player.mcts(
            self.evaluator,
            self.simulations,
            self.exact,
            self.exploration,
            _encoding(self),
        )


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Policy(Player):
    """Your function as a player: `fn(batch)` gives a legal action for each game of a `Batch`.

    One call serves all the games that wait for it, on the thread that you called from.
    `features` and `version` are as for `Mcts`.
    """

    fn: Callable[[Batch], ArrayLike]
    _: dataclasses.KW_ONLY
    features: Literal["jumps"] | None = None
    version: str | None = None

    def _own_traits(self) -> dict[str, Any]:
        return {"code": Code(self.fn, "actions", _encoding(self))}

    def _core(self) -> _native.Player:
        return _native.Player.policy(self.fn, self.name or _function_name(self.fn), _encoding(self))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Function(Player):
    """Your function as a player: `fn(position)` gives a whole turn, as a `Move` or its text.

    The position is never flipped. `version` is as for `Mcts`.

    >>> Function(lambda position: next(position.moves()), name="first").choose("h10")
    Move('a1')
    """

    fn: Callable[[Position], Move | str]
    _: dataclasses.KW_ONLY
    version: str | None = None

    def _own_traits(self) -> dict[str, Any]:
        return {"code": Code(self.fn, "move")}

    def _core(self) -> _native.Player:
        return _native.Player.function(self.fn, self.name or _function_name(self.fn))


def _limits(engine: AlphaBeta | Engine) -> tuple[int | None, int | None, float | None]:
    limits = engine.depth, engine.nodes, engine.seconds
    return (None, DEFAULT_NODES, None) if limits == (None, None, None) else limits


def _with_move(found: dict[str, Any]) -> dict[str, Any]:
    return found | {"move": found["line"][0], "line": tuple(found["line"])}


def _encoding(player: Mcts | Policy) -> Encoding:
    return Encoding(features=player.features)


def _option_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    return _function_name(value) if callable(value) else repr(float(value)).removesuffix(".0")


def _function_name(function: Any) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return str(named.__qualname__).rpartition("<locals>.")[2]
