"""Tree search beside a copy of its arrays and beside mctx's, and how full its batches are."""

import importlib.util
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import phutball as pb
from phutball import players, tactics
from timing import report, seconds, side_by_side, target

GAMES, SIMULATIONS = 1024, 64
ACTIONS = pb.Rules().num_actions

_rng = np.random.default_rng(0)
LOGITS = _rng.standard_normal((GAMES, ACTIONS), np.float32)
VALUES = _rng.uniform(-1, 1, GAMES).astype(np.float32)


def prepared(batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
    """It takes no time, so all that is measured is the search's own."""
    return LOGITS[: len(batch)], VALUES[: len(batch)]


def engine_positions() -> list[pb.Position]:
    games = pb.selfplay(games=100, player="level:13", opening=4, progress=False)
    return random.Random(0).sample([p for game in games for p in game.positions[:-1]], GAMES)


def search(positions: list[pb.Position], threads: int) -> Callable[[], float]:
    player = players.Mcts(prepared, simulations=SIMULATIONS)
    return lambda: seconds(lambda: player.search(positions, threads=threads))


def copier(positions: list[pb.Position]) -> Callable[[], float]:
    batch = players.Batch(positions)
    arrays = batch.observations, batch.action_masks, LOGITS
    # Into memory that is kept, so that the allocator's mood cannot slow the yardstick.
    copies = [(array.copy(), array) for array in arrays]

    def copy() -> None:
        for _ in range(SIMULATIONS):
            for destination, array in copies:
                np.copyto(destination, array)

    return lambda: seconds(copy)


def mctx_on_hex() -> Callable[[], float]:
    import jax
    import jax.numpy as jnp
    import mctx
    import pgx

    env, key = pgx.make("hex"), jax.random.PRNGKey(0)

    def judged(state: Any) -> dict[str, Any]:
        return {
            "prior_logits": jnp.where(state.legal_action_mask, 0.0, -1e9),
            "value": jnp.zeros(GAMES),
        }

    def step(_params: None, _key: Any, action: Any, state: Any) -> tuple[Any, Any]:
        mover, state = state.current_player, jax.vmap(env.step)(state, action)
        reward, discount = (
            state.rewards[jnp.arange(GAMES), mover],
            jnp.where(state.terminated, 0.0, -1.0),
        )
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, **judged(state)), state

    @jax.jit
    def run(state: Any) -> Any:
        root = mctx.RootFnOutput(embedding=state, **judged(state))
        illegal = ~state.legal_action_mask
        return mctx.gumbel_muzero_policy(None, key, root, step, SIMULATIONS, illegal).action

    first = jax.vmap(env.init)(jax.random.split(key, GAMES))
    return lambda: seconds(lambda: jax.block_until_ready(run(first)))


def batches_of_selfplay() -> None:
    """Padding repeats one position, so the distinct rows are those that trees asked for."""
    sizes, asked = [], []

    def counted(batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        sizes.append(len(batch))
        asked.append(len(set(batch.positions)))
        return prepared(batch)

    player = players.Mcts(counted, simulations=16, version="prepared")
    pb.selfplay(games=8192, player=player, batch_size=256, opening=4, progress=False)
    target("self-play: rows asked for / (calls * 256)", np.mean(asked) / 256, at_least=0.92)
    target("different batch sizes", len(set(sizes)), at_most=4)


def main() -> None:
    positions = engine_positions()
    works = {"one thread": search(positions, 1), "two threads": search(positions, 2)}
    times = side_by_side(works | {"copy": copier(positions)}, rounds=15)
    for name in works:
        report(f"simulations a second, {name}", f"{GAMES * SIMULATIONS / times[name]:,.0f}")
    target("simulation / copy", times["one thread"] / times["copy"], at_most=6)
    target("two threads / one", times["one thread"] / times["two threads"], at_least=1.7)
    batches_of_selfplay()

    puzzles = tactics.puzzles("win", count=200, hops=9)
    player = players.Mcts(prepared, simulations=128)
    won = [p.position.play(player.choose(p.position)).winner == p.position.turn for p in puzzles]
    target("share of 200 nine-hop wins played out", np.mean(won), at_least=1)

    if importlib.util.find_spec("mctx"):
        times = side_by_side({"ours": works["two threads"], "mctx": mctx_on_hex()}, rounds=3)
        report("simulations a second, mctx on Hex", f"{GAMES * SIMULATIONS / times['mctx']:,.0f}")
        target("two threads / mctx", times["mctx"] / times["ours"], at_least=10)
    else:
        report("two threads / mctx", "not run: `make bench-peers` installs it")
