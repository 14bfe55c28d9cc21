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
from phutball._support.docstrings import with_args
from phutball._support.encoding import Encoding, Frame
from phutball._support.pickles import Versioned
from phutball.players.identity import DEFAULT_NODES
from phutball.players.results import Analysis, EngineAnalysis, SearchResult
from phutball.players.traits import Code, Traits


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Player(Versioned, abc.ABC):
    """The type of every player. Players are immutable, and `str` gives a name or a text.

    Every kind takes a `name`, and several take each of the other options.

    Args:
        nodes: The most positions to search.
        seconds: The most time for a move. With it, the same seed need not give the same move.
        noise: From 0 to 1, the share of its turns that it plays as `Random` does.
        features: With "jumps", your function's observations also show where jumps lead.
        frame: With "ball", every array that it gives or takes is rolled so that the ball lies in
            the centre: observations, masks, actions, logits and the results of `search`.
        version: Your word that this is the same player as any other with this version. Without it,
            your function's answers must show that before stored games are used.
        name: What ratings, records and datasets call it.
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
        """Its move in `position`; in mid-jump, the rest of the turn.

        The same `seed` gives the same move.
        """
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
        options = spelled(self._changed(**in_place, version=None))
        return ":".join(filter(None, [type(self).__name__.lower(), options]))


def traits(player: Player) -> Traits:
    """The package's only way into a player."""
    return player._traits()


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Random(Player):
    """Draws each action uniformly from the legal ones.

    About half of its games end in an own goal, so beating it proves nothing.
    """

    def _core(self) -> _native.Player:
        return _native.Player.random()


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Greedy(Player):
    """Jumps if that gains ground, and otherwise builds toward its goal. The anchor of all ratings.

    It never scores an own goal while it sees another move, and it never defends:

    1. It looks at the first 256 jumps of a depth-first walk that tries hops in the order N, NE,
       NW, E, W, S, SE, SW of its own frame. If one wins, it plays the first such.
    2. Otherwise, if any of them ends nearer its goal than the ball is now, it plays the one that
       ends nearest, drawing uniformly among paths that tie.
    3. Otherwise it places a man on the first free point N, NE or NW of the ball, drawing uniformly
       among the directions that have one. If none has, it draws any free point.
    4. Where it cannot place, as in mid-jump, it plays the jump or the stop that ends nearest its
       goal.
    """

    noise: float = 0.0

    def _core(self) -> _native.Player:
        return _native.Player.greedy(self.noise)


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AlphaBeta(Player):
    """The classic engine, which is much weaker than `Engine` and is kept as a yardstick.

    It stops at whichever of `depth`, `nodes` and `seconds` comes first; with none of them, at
    20,000 nodes. It deepens one turn at a time, with a table of positions and a history of good
    placements. It tries up to 48 jumps of a position, and only the placements that lengthen its
    best jump, spoil the opponent's, or touch the ball. It searches unpromising moves less deeply or
    not at all, and answers a threat without using up depth.

    Its play never changes, so these faults stay:

    - A win that it announces is not a proof, and can be false.
    - On a crowded board it can miss the opponent's winning jump, and lose where it had a defence.
    - Its `line` can be shorter than the win or loss that its score announces.
    - The limits also set the size of its table, so one that is never reached can change its move.

    Args:
        depth: The turns of its main lines.
    """

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    noise: float = 0.0

    def analyse(self, position: Position | str, *, seed: int = 0) -> Analysis:
        """Search `position`, without noise. The `seed` breaks ties between moves."""
        return Analysis(**_with_move(self._core().analyse(position, seed)))

    def _own_traits(self) -> dict[str, Any]:
        return {"analyse": self.analyse}

    def _core(self) -> _native.Player:
        return _native.Player.alpha_beta(*_limits(self), self.noise)


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Engine(Player):
    """The learned engine: an alpha-beta search in which a small network judges and ranks moves.

    >>> Engine(nodes=1000).analyse("ball h17 men h18").value
    1.0

    It stops at whichever of `nodes`, `seconds` and `depth` comes first; with none of them, at
    20,000 nodes. A limit that is not reached changes nothing. On one thread and without `seconds`,
    it plays alike on every machine.

    Args:
        depth: The least number of turns in its main line, up to 60.
        threads: How many share each search, up to 256. They make it stronger within its `seconds`.
            For many games at once leave it at 1, since those are spread over the cores anyway.
        network: The path of a network to use in place of the one that comes with the package. It is
            read at once, and a pickled player carries it along.
    """

    nodes: int | None = None
    seconds: float | None = None
    depth: int | None = None
    threads: int = 1
    noise: float = 0.0
    network: str | os.PathLike[str] | None = None

    _play_version: ClassVar[int] = 2
    _plausible_noise: ClassVar[float] = 0.0
    _own_weights: ClassVar[networks.Weights | None] = None

    def __post_init__(self) -> None:
        if self.network is not None:
            vars(self).update(
                _own_weights=networks.Weights.load(self.network), network=os.fspath(self.network)
            )
        super().__post_init__()

    def analyse(self, position: Position | str, *, top: int = 1, seed: int = 0) -> EngineAnalysis:
        """Search `position` for its `top` best moves, without noise. The `seed` settles near ties.

        Once it announces a result, it spends up to half of its budget on a proof, or up to 2,000
        nodes of a small budget. Those count among its `nodes`. `choose` and play do not look for
        proofs, so their move can differ.
        """
        best, *others = (
            EngineAnalysis(**_with_move(found), value=value, proved=proved, alternatives=())
            for found, value, proved in self._core().rank(position, seed, top)
        )
        return dataclasses.replace(best, alternatives=tuple(others))

    def search(
        self,
        positions: Position | str | Iterable[Position | str],
        *,
        frame: Frame = "mover",
        seed: int = 0,
        threads: int | None = None,
    ) -> SearchResult:
        """Label each of `positions`, of one board and none of them finished, without noise.

        The action is the first of its best move, and the policy is the one that its games store:
        each of the search's last five iterations votes, with twice the weight of the one before.
        Only that action counts as visited. Unlike `analyse`, it looks for no proofs.

        Args:
            frame: With "ball", the actions and the columns are rolled around the ball.
            seed: The same seed gives the same result, whatever the threads.
            threads: How many positions it searches at once. By default, one for each core.
        """
        return SearchResult(**self._core().search(positions, frame, seed, threads))

    def _own_traits(self) -> dict[str, Any]:
        """A network is known by what is in its file, wherever that is."""
        network = self._own_weights and f"sha256:{self._own_weights.digest}"
        is_default = _limits(self) == (None, DEFAULT_NODES, None)
        text = self._spelled(network=network, nodes=None if is_default else self.nodes)
        return {"text": text, "analyse": self.analyse, "rank": self.analyse}

    def _core(self) -> _native.Player:
        network = (self._own_weights or networks.shipped()).core
        noises = self.noise, self._plausible_noise
        return _native.Player.engine(network, *_limits(self), self.threads, *noises)

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_own_weights": self._own_weights and self._own_weights.file}

    def _restore(self, state: dict[str, Any]) -> None:
        file = state["_own_weights"]
        weights = file and networks.Weights(file, "the pickled network")
        vars(self).update(state, _own_weights=weights)


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Mcts(Player):
    """Gumbel tree search over many games at once (Danihelka et al., 2022).

    Args:
        evaluator: Takes a `Batch` and returns `(logits, values)`, of shapes `(B, num_actions)` and
            `(B,)`, in its `frame`. A value is from -1 to 1, for the side to move. They may
            be anything that `numpy.asarray` takes; NaN, a wrong shape and a value out of range are
            errors. With None, the classic engine's judgement is used.
        simulations: For each action played, up to 100,000.
        quick: With `(8, 0.75)`, a random three quarters of the actions that it plays get only 8
            simulations, and no policy is stored for them. `search` always searches in full.
        considered: How many actions are sampled at the root, up to 1,000. The simulations are
            shared among those, and there are never more of them than simulations.
        value_scale: How far the values that it finds count against the logits, from 0 to 100.
        exact: Whether the exact solver helps. A position with a winning jump then counts as won,
            and an action that loses at once is not among those tried at the root.
        exploration: The scale of the Gumbel noise: 1 for training, and 0 for its best play.
    """

    _play_version: ClassVar[int] = 3

    evaluator: Callable[[Batch], tuple[ArrayLike, ArrayLike]] | None = None
    _: dataclasses.KW_ONLY
    simulations: int = 64
    quick: tuple[int, float] | None = None
    considered: int = 16
    value_scale: float = 0.1
    exact: bool = True
    exploration: float = 1.0
    features: Literal["jumps"] | None = None
    frame: Frame = "mover"
    version: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(quick=self.quick and tuple(self.quick))

    def search(
        self,
        positions: Position | str | Iterable[Position | str],
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> SearchResult:
        """Search each of `positions`, of one board and none of them finished, for one action.

        Args:
            seed: The same seed gives the same result, whatever the threads.
            threads: By default, one for each core.
        """
        return SearchResult(**self._core().search(positions, self.frame, seed, threads))

    def _own_traits(self) -> dict[str, Any]:
        code = (
            None if self.evaluator is None else Code(self.evaluator, "evaluation", _encoding(self))
        )
        return {"search": self.search, "frame": self.frame, "code": code}

    def _core(self) -> _native.Player:
        return _native.Player.mcts(self.evaluator, search_options(self), _encoding(self))


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Policy(Player):
    """Your function as a player of actions. One call serves all the games that wait for it.

    Args:
        fn: Takes a `Batch`, and gives a legal action for each of its games, as integers `(B,)` in
            its `frame`. It runs on the thread that you called from.
    """

    fn: Callable[[Batch], ArrayLike]
    _: dataclasses.KW_ONLY
    features: Literal["jumps"] | None = None
    frame: Frame = "mover"
    version: str | None = None

    def _own_traits(self) -> dict[str, Any]:
        return {"code": Code(self.fn, "actions", _encoding(self))}

    def _core(self) -> _native.Player:
        return _native.Player.policy(self.fn, self.name or _function_name(self.fn), _encoding(self))


@with_args(Player.__doc__)
@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Function(Player):
    """Your function as a player of whole turns.

    >>> Function(lambda position: next(position.moves()), name="first").choose("h10")
    Move('a1')

    Args:
        fn: Takes a `Position`, which is never flipped, and gives a `Move` or its text.
    """

    fn: Callable[[Position], Move | str]
    _: dataclasses.KW_ONLY
    version: str | None = None

    def _own_traits(self) -> dict[str, Any]:
        return {"code": Code(self.fn, "move")}

    def _core(self) -> _native.Player:
        return _native.Player.function(self.fn, self.name or _function_name(self.fn))


def search_options(player: Player) -> dict[str, Any]:
    """Those that `Mcts` and `Model` share."""
    names = ("simulations", "quick", "considered", "value_scale", "exact", "exploration")
    return {name: getattr(player, name) for name in names}


def _limits(engine: AlphaBeta | Engine) -> tuple[int | None, int | None, float | None]:
    limits = engine.depth, engine.nodes, engine.seconds
    return (None, DEFAULT_NODES, None) if limits == (None, None, None) else limits


def _with_move(found: dict[str, Any]) -> dict[str, Any]:
    return found | {"move": found["line"][0], "line": tuple(found["line"])}


def _encoding(player: Mcts | Policy) -> Encoding:
    return Encoding(features=player.features, frame=player.frame)


def spelled(options: dict[str, Any]) -> str:
    """As a player's text has them."""
    return ",".join(f"{name}={_option_text(value)}" for name, value in options.items())


def _option_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return "@".join(map(_option_text, value))
    return _function_name(value) if callable(value) else repr(float(value)).removesuffix(".0")


def _function_name(function: Any) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return str(named.__qualname__).rpartition("<locals>.")[2]
