"""A trained network in a file, as a player."""

import dataclasses
import operator
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from numpy.typing import NDArray

from phutball import _native
from phutball._native import Batch, Position, Rules
from phutball._onnx import file
from phutball._onnx.metadata import Metadata, is_same_board
from phutball._onnx.network import Evaluation, Network, network_of, require_bounded
from phutball._support.encoding import Encoding, Frame
from phutball._support.files import expanded, write_atomically
from phutball.players.kinds import Mcts, Player, Policy, search_options, spelled, traits
from phutball.players.results import SearchResult


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Model(Player):
    """A network in an ONNX file, which `Model.export` writes. It needs the `onnx` extra.

    The file is read at once. The player pickles with those bytes, and is known by their hash.

    Args:
        path: A file of up to 1 GiB that takes observations and gives `(logits, values)`, as the
            evaluator of an `Mcts` does.
        simulations: For each action, as in `Mcts`. With 0 it plays its best legal logit.
        quick: Fewer simulations for a share of its actions, as in `Mcts`.
        considered: How many actions are sampled at the root, as in `Mcts`.
        value_scale: How far values count against logits, as in `Mcts`.
        exact: Whether the exact solver helps the search, as in `Mcts`.
        exploration: The scale of the search's noise: 0 for its best play, and 1 for training.
        rules: The board. By default, that of the file's metadata or of its input's shape.
        features: "jumps" or None. By default, the file tells that in the same way.
        frame: "mover" or "ball". By default, that of the file's metadata, or else "mover".
        name: What ratings, records and datasets call it. By default, its path and its options.
    """

    path: str | os.PathLike[str]
    _: dataclasses.KW_ONLY
    simulations: int = 64
    quick: tuple[int, float] | None = None
    considered: int = 16
    value_scale: float = 0.1
    exact: bool = True
    exploration: float = 0.0
    rules: Rules | str | None = None
    features: Literal["jumps"] | None = None
    frame: Frame | None = None

    _network: ClassVar[Network]
    _needless: ClassVar[tuple[str, ...]]
    """The options that its text leaves out, since the file tells them."""

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | os.PathLike):
            raise TypeError(f"path must be that of an ONNX file, not {type(self.path).__name__}")
        simulations = _native.integer(self.simulations, "simulations", 0, 100_000)
        options: dict[str, Any] = search_options(self) | {"simulations": simulations or 100_000}
        search = Mcts(**options)
        for option in ("quick", "considered", "value_scale", "exploration"):
            if not simulations and getattr(search, option) != getattr(Model, option):
                raise ValueError(f"{option} is an option of the search, so it needs simulations")
        frame = "mover" if self.frame is None else self.frame
        asked, path = Metadata.checked(self.rules, self.features, frame), expanded(self.path)
        with file.blamed(os.fspath(self.path)):
            network = network_of(file.read(path))
            rules = None if self.rules is None else asked.rules
            own = network.metadata(rules, self.features, self.frame)
            first = Batch([Position(rules=own.rules)], **own.encoding)
            values = network.evaluate(first, may_use_gpu=False)[1]
            if simulations:
                require_bounded(values)
        needless = tuple(o for o in vars(own) if network.has_metadata or getattr(self, o) is None)
        vars(self).update(vars(own), path=os.fspath(self.path), quick=search.quick)
        vars(self).update(_network=network, _needless=needless)
        super().__post_init__()

    @classmethod
    def export(
        cls,
        net: Any,
        path: str | os.PathLike[str],
        *,
        rules: Rules | str | None = None,
        features: Literal["jumps"] | None = None,
        frame: Frame | None = None,
    ) -> Self:
        """Write a network as one file, and return its player. Only this needs PyTorch.

        The network is exported in evaluation mode, and is left as it was. The file is loaded, and
        is written only if it answers as the network does in 99 positions.

        Args:
            net: A torch module that takes observations, as floats or as `int8`, and returns
                `(logits, values)` with values from -1 to 1. Or what `sb3.player` gives, which
                knows its own board and encoding.
            path: It ends in ".onnx". A file that is there is replaced in one step.
            rules: By default, 19x15.
            features: With "jumps", the observations also show where jumps lead.
            frame: That of the observations and the logits. By default, "mover".
        """
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"path must be that of a file, not {type(path).__name__}")
        if (target := expanded(path)).suffix.lower() != ".onnx":
            raise ValueError(f"a model is saved as ONNX, so name it .onnx, not {target.name!r}")
        module, forward, metadata = _exportable(net, rules, features, frame)
        from phutball._onnx.export import exported  # It loads PyTorch.

        write_atomically(target, exported(module, forward, metadata, target))
        return cls(path)

    def evaluate(self, positions: Position | str | Iterable[Position | str]) -> Evaluation:
        """The network's own answers in B `positions`, with no search.

        Those are its logits, `float32 (B, num_actions)` in its `frame` and not masked, and its
        values, `float32 (B,)` for the side to move.
        """
        listed = [positions] if isinstance(positions, Position | str) else positions
        return self._evaluate(Batch(listed, **self._encoding))

    def search(
        self,
        positions: Position | str | Iterable[Position | str],
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> SearchResult:
        """Search each of `positions` for one action, as `Mcts.search` does.

        Args:
            seed: The same seed gives the same result, whatever the threads.
            threads: By default, one for each core.
        """
        if not self.simulations:
            raise ValueError(f"{self} has no simulations to search with; call evaluate")
        return self._searcher().search(positions, seed=seed, threads=threads)

    def __str__(self) -> str:
        options = spelled({k: v for k, v in self._changed().items() if k != "path"})
        return self.name or ":".join(filter(None, [str(self.path), options]))

    def _changed(self, **in_place: Any) -> dict[str, Any]:
        told = {"rules": f"{self._rules.rows}x{self._rules.cols}"} | dict.fromkeys(self._needless)
        return super()._changed(**told | in_place)

    def _own_traits(self) -> dict[str, Any]:
        """It is known by what is in its file, wherever that is, and plays as `Mcts` does."""
        digest, exact = f"sha256:{self._network.digest[:16]}", self.exact or not self.simulations
        text = self._spelled(path=digest, exact=exact, rules=None, **self._encoding)
        return {
            "text": text,
            "play_version": traits(Mcts()).play_version,
            "search": self.search if self.simulations else None,
            "frame": self.frame,
            "rules": self._rules,
            "require_board": self._require_board,
        }

    def _core(self) -> _native.Player:
        if self.simulations:
            return traits(self._searcher()).core()
        return traits(Policy(self._best_actions, name=str(self), **self._encoding)).core()

    def _searcher(self) -> Mcts:
        return Mcts(self._judge, **search_options(self), **self._encoding)

    @property
    def _rules(self) -> Rules:
        return cast(Rules, self.rules)

    @property
    def _encoding(self) -> Encoding:
        return Encoding(features=self.features, frame=cast(Frame, self.frame))

    def _require_board(self, rules: Rules) -> None:
        if not is_same_board(rules, self._rules):
            raise ValueError(f"{self.path} was made for {self._rules}, not {rules}")

    def _evaluate(self, batch: Batch) -> Evaluation:
        self._require_board(Rules(*batch.observations.shape[2:]))
        with file.blamed(str(self.path)):
            return self._network.evaluate(batch)

    def _judge(self, batch: Batch) -> Evaluation:
        logits, values = self._evaluate(batch)
        with file.blamed(str(self.path)):
            require_bounded(values)
        return logits, values

    def _best_actions(self, batch: Batch) -> NDArray[np.intp]:
        logits = self._evaluate(batch)[0].clip(min=np.finfo(np.float32).min)
        best: NDArray[np.intp] = np.where(batch.action_masks, logits, -np.inf).argmax(axis=1)
        return best

    def _state(self) -> dict[str, Any]:
        return vars(self) | {"_network": self._network.data}

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _network=network_of(state["_network"]))


def taken_apart(model: Model) -> tuple[dict[str, Any], Network]:
    """What `put_together` takes, so that the large part can travel by itself."""
    return {k: v for k, v in vars(model).items() if k != "_network"}, model._network


def put_together(options: dict[str, Any], network: Network) -> Model:
    model = object.__new__(Model)
    vars(model).update(options, _network=network)
    return model


def _exportable(
    net: Any, rules: Rules | str | None, features: Literal["jumps"] | None, frame: Frame | None
) -> tuple[Any, Callable[[Any, Any], Any], Metadata]:
    """A torch module, the way to ask it, and what it is for."""
    if isinstance(net, Policy) and hasattr(net.fn, "exportable"):
        module, forward, board = net.fn.exportable()
        own = Metadata(board, net.features, net.frame)
        with file.blamed(f"the player {net}"):
            given = None if rules is None else Position(rules=rules).rules
            return module, forward, own.agreeing(given, features, frame)
    if not ((torch := sys.modules.get("torch")) and isinstance(net, torch.nn.Module)):
        raise TypeError(
            f"net must be a torch module, not {type(net).__name__}. For a model of "
            "Stable-Baselines3, export sb3.player(model)."
        )
    return (
        net,
        operator.call,
        Metadata.checked(rules, features, "mover" if frame is None else frame),
    )
