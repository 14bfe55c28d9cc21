"""Tree search beside mctx's, and training batches beside a copy of their arrays."""

import importlib.util
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import phutball as pb
from phutball import players, tactics
from timing import peak_megabytes, report, seconds, side_by_side, target

GAMES, SIMULATIONS = 1024, 64


def flat(batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(batch.action_masks.shape, np.float32), np.zeros(len(batch), np.float32)


def search(threads: int | None) -> Callable[[], float]:
    """Positions from the first 60 turns of random games, but none that the exact check solves."""
    games = pb.selfplay(games=2 * GAMES, player="random", max_turns=60, progress=False)
    positions = [game.positions[index % len(game.moves)] for index, game in enumerate(games)]
    positions = [position for position in positions if not tactics.winning_jump(position)][:GAMES]
    player = players.Mcts(flat, simulations=SIMULATIONS)
    return lambda: seconds(lambda: player.search(positions, threads=threads))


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


def batches_over_copy(data: pb.Dataset) -> float:
    arrays = vars(next(data.batches(512))).values()
    count = sum(1 for _ in data.batches(512))

    def replay() -> float:
        began = time.perf_counter()
        for _batch in data.batches(512, shuffle=True, mirror=True):
            pass
        return time.perf_counter() - began

    def copy() -> None:
        for _ in range(count):
            _batch = [array.copy() for array in arrays]

    times = side_by_side({"replay": replay, "copy": lambda: seconds(copy)}, rounds=3)
    report("rows a second", f"{512 * count / times['replay']:,.0f}")
    return times["replay"] / times["copy"]


def memory(games: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        pb.selfplay(out, games=games, progress=False)
        batches = f"pb.Dataset({out!r}).batches(512, shuffle=True, mirror=True)"
        return peak_megabytes(f"import phutball as pb\nfor _ in {batches}: pass")


def main() -> None:
    works = {"one thread": search(1), "all cores": search(None)}
    if importlib.util.find_spec("mctx"):
        works["mctx on Hex"] = mctx_on_hex()
    times = side_by_side(works, rounds=3)
    for name, elapsed in times.items():
        report(f"simulations a second, {name}", f"{GAMES * SIMULATIONS / elapsed:,.0f}")
    if "mctx on Hex" in times:
        target("all cores / mctx", times["mctx on Hex"] / times["all cores"], at_least=10)

    puzzles = tactics.puzzles("win", count=200, hops=9)
    player = players.Mcts(flat, simulations=128)
    won = [p.position.play(player.choose(p.position)).winner == p.position.turn for p in puzzles]
    target("share of 200 nine-hop wins played out", np.mean(won), at_least=1)

    sources = {
        "no policies (Greedy)": {"games": 40_000},
        "the engine's sharp policies": {"games": 24_000, "player": "mcts:simulations=16"},
        "flat policies, 32 entries each": {
            "games": 1024,
            "batch_size": 32,
            "player": players.Mcts(flat, simulations=4),
        },
    }
    for name, options in sources.items():
        with tempfile.TemporaryDirectory() as out:
            ratio = batches_over_copy(pb.selfplay(out, progress=False, **options))
            target(f"batches / copy, {name}", ratio, at_most=4)
    small, large = memory(60_000), memory(600_000)
    report("batches' peak memory at 60,000 and 600,000 games", f"{small:.0f} and {large:.0f} MB")
    target("their ratio", large / small, at_most=1.2)
