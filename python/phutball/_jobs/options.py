"""The options that all who play games in bulk take."""

import concurrent.futures
import dataclasses
import os
from concurrent.futures import Executor
from typing import Any

from phutball._native import Rules, integer, thread_count
from phutball._support import progress as bars
from phutball.tactics.puzzle import Starts


@dataclasses.dataclass
class Options:
    """Those that decide the games are checked by `Job`, and the others here.

    Args:
        out: A new folder, or one that holds part of the same job: then only what is missing is
            played. With None, the games stay in memory.
        rules: By default those of `start`, or of a `Model` that plays, or else 19x15.
        start: A position, or a list of positions or puzzles. Self-play draws one for each game.
            A match or a tournament plays each in turn, with both colours.
        opening: How many men are placed at random before play. They use up no turns. With a pair
            such as `(0, 8)`, each game draws a number from 0 to 8. In a match or a tournament the
            default is 4, or none with `start`.
        max_turns: The turns of both sides together after which a game is truncated.
        resign: With 0.95, a side resigns after a turn for which its search found a value of -0.95
            or less. A tenth of the games play on, for `Dataset.false_resignations`.
        seed: A game depends only on the settings, the seed and its number.
        threads: By default, one for each core, or with an executor, one for each task.
        batch_size: The most games that a `Policy` or an evaluator is shown at once.
        progress: Whether to show a bar on standard error; by default, in terminals and notebooks.
            `TQDM_DISABLE=1` hides it too. A bar that cannot be written never stops the job.
        executor: A `concurrent.futures.Executor` that plays the games, here or on many machines.
        in_flight: The most tasks given to the executor at once. The default is two for each
            worker that is there at the start, so set it if the cluster will grow.
    """

    out: str | os.PathLike[str] | None
    rules: Rules | str | None
    start: Starts
    opening: int | tuple[int, int] | None
    max_turns: int
    resign: float | None
    seed: int
    threads: Any
    batch_size: int
    progress: bool | None
    executor: Executor | None
    in_flight: int | None

    def __post_init__(self) -> None:
        executor = self.executor
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
                "for Dask, pass client.get_executor(pure=False)"
            )
        if isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())):
            raise TypeError(
                "an InterpreterPoolExecutor cannot play games, because neither phutball nor numpy "
                "loads in a second interpreter. Use a ProcessPoolExecutor."
            )
        self.threads = thread_count(
            1 if self.threads is None and executor is not None else self.threads
        )
        self.progress = bars.checked(self.progress)
        if self.in_flight is not None:
            self.in_flight = integer(self.in_flight, "in_flight", 1, 1 << 20)

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> "Options":
        """Those among a public function's arguments. Any that it does not take are None."""
        return cls(*(arguments.get(field.name) for field in dataclasses.fields(cls)))  # type: ignore[arg-type]
