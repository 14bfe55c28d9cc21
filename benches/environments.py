"""The vector step against a copy of its arrays and against its peers; the other environments."""

import importlib.util
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import phutball as pb
from timing import report, seconds, side_by_side, target

GAMES, STEPS = 1024, 1000  # A random game takes about 220 steps.


def stepper(games: int = GAMES, steps: int = STEPS, **options: Any) -> Callable[[], float]:
    """Times one step, on average, of whole random games whose actions are prepared."""
    options = {"opponent": None, "threads": 1} | options
    envs: Any = gym.make_vec("phutball/Phutball-v0", num_envs=games, **options)
    envs.reset(seed=0)
    prepared = []
    for _ in range(steps):
        prepared.append(envs.sample_actions())
        assert not envs.step(prepared[-1])[4]["illegal"].any()
    ends = envs.positions

    def run() -> float:
        envs.reset(seed=0)
        began = time.perf_counter()
        for actions in prepared:
            _results = envs.step(actions)  # Held until the next is made, as a caller would.
        elapsed = time.perf_counter() - began
        assert envs.positions == ends
        return elapsed / steps

    return run


def copier(games: int = GAMES, rules: str = "19x15", whole: bool = False) -> Callable[[], float]:
    """Times a copy of the observations and the masks, or of the `whole` of a step's result."""
    envs = gym.make_vec("phutball/Phutball-v0", num_envs=games, opponent=None, rules=rules)
    observations, infos = envs.reset(seed=0)
    masks = infos["action_mask"]
    *arrays, infos = envs.step(np.zeros(games, np.int64))
    arrays += infos.values()

    def copy() -> None:
        for _ in range(STEPS):
            _results = observations.copy(), masks.copy()

    def copy_whole() -> None:
        for _ in range(STEPS):
            _results = list(map(np.ndarray.copy, arrays))

    return lambda: seconds(copy_whole if whole else copy) / STEPS


def cartpole() -> Callable[[], float]:
    envs = gym.make_vec("CartPole-v1", num_envs=GAMES, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    prepared = np.random.default_rng(0).integers(2, size=(STEPS, GAMES))

    def run() -> None:
        for actions in prepared:
            envs.step(actions)

    return lambda: seconds(run) / STEPS


def pgx_hex() -> Callable[[], float]:
    import jax
    import pgx

    env = pgx.make("hex")
    step = jax.jit(jax.vmap(env.step))
    state = first = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), GAMES))
    rng, prepared = np.random.default_rng(0), []
    for _ in range(100):  # Most random games of Hex are still going on.
        legal = np.asarray(state.legal_action_mask)
        prepared.append(jax.numpy.asarray((rng.random(legal.shape) * legal).argmax(axis=1)))
        state = step(state, prepared[-1])

    def run() -> None:
        state = first
        for actions in prepared:
            state = jax.block_until_ready(step(state, actions))

    return lambda: seconds(run) / len(prepared)


def single(opponent: str | None) -> Callable[[], float]:
    env = gym.make("phutball/Phutball-v0", opponent=opponent)
    info, prepared = env.reset(seed=0)[1], []
    for _ in range(20_000):
        prepared.append(env.action_space.sample(info["action_mask"]))
        _, _, terminated, truncated, info = env.step(prepared[-1])
        if terminated or truncated:
            info = env.reset()[1]

    def run() -> None:
        env.reset(seed=0)
        for action in prepared:
            if any(env.step(action)[2:4]):
                env.reset()

    return lambda: seconds(run) / len(prepared)


def over_copy(what: str, games: int, at_most: float | None = None, **options: Any) -> None:
    works = {"step": stepper(games, **options), "copy": copier(games)}
    times = side_by_side(works | {"whole": copier(games, whole=True)}, rounds=15)
    step = times["step"]
    report(what, f"{step * 1e6:.1f} us")
    if games < GAMES:
        report("that step / a copy of all its twelve arrays", f"{step / times['whole']:.2f}")
    if at_most is None:
        report("that step / copy", f"{step / times['copy']:.2f}")
    else:
        target("that step / copy", step / times["copy"], at_most=at_most)


def main() -> None:
    times = side_by_side({"step": stepper(), "copy": copier(), "cartpole": cartpole()}, rounds=15)
    report("step of 1,024 games, one thread", f"{times['step'] * 1e6:.0f} us")
    report("obs.copy() plus mask.copy()", f"{times['copy'] * 1e6:.0f} us")
    target("step / copy", times["step"] / times["copy"], at_most=2.5)
    report("steps a second", f"{GAMES / times['step']:,.0f}")
    target("times Gymnasium's vector CartPole", times["cartpole"] / times["step"], at_least=1)

    times = side_by_side({"step": stepper(rules="25x25"), "copy": copier(rules="25x25")}, rounds=3)
    report("step / copy on 25x25", f"{times['step'] / times['copy']:.2f}")
    times = side_by_side({f"{n}": stepper(16_384, 100, threads=n) for n in (1, 2)})
    report("16,384 games: two threads / one", f"{times['1'] / times['2']:.2f}")
    over_copy("1,024 games against Greedy", 1024, 2.5, opponent="greedy")
    over_copy("1,024 games, copy=False", 1024, 1, copy=False)
    times = side_by_side({"kept": stepper(copy=False), "fresh": stepper()}, rounds=15)
    report("that step / one with copies", f"{times['kept'] / times['fresh']:.2f}")
    over_copy("64 games", 64, 2)
    over_copy("64 games against Greedy", 64, opponent="greedy")
    over_copy("8 games", 8)
    times = side_by_side({"alone": single(None), "replied": single("greedy")}, rounds=3)
    report("single, no opponent, steps a second", f"{1 / times['alone']:,.0f}")
    report("single against Greedy, steps a second", f"{1 / times['replied']:,.0f}")

    began = time.perf_counter()
    assert pb.perft(pb.Position(), 4) > pb.perft(pb.Position(), 3) == 22_671_816
    report("perft to depth 4 from the start", f"{time.perf_counter() - began:.2f} s")

    if importlib.util.find_spec("pgx"):
        times = side_by_side({"step": stepper(), "hex": pgx_hex()})
        report("pgx's Hex, steps a second", f"{GAMES / times['hex']:,.0f}")
        target("times pgx's Hex", times["hex"] / times["step"], at_least=5)
    else:
        report("times pgx's Hex", "not run: `make bench-peers` installs it")
