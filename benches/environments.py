"""The vector step against a copy of its arrays and against its peers; the other environments."""

import copy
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


def room_for(array: np.ndarray) -> np.ndarray:
    """The memory that `array` is copied into soonest. At some distances, AMD's copy crawls."""
    block = np.zeros(array.size + 4096, np.int8)
    rooms = (block[skip:][: array.size].reshape(array.shape) for skip in range(0, 4096, 208))
    return min(
        rooms, key=lambda room: min(seconds(lambda: np.copyto(room, array)) for _ in range(30))
    )


def copier(games: int = GAMES, rules: str = "19x15", whole: bool = False) -> Callable[[], float]:
    """Times a copy of the observations and the masks into kept memory, or of all the arrays."""
    envs = gym.make_vec("phutball/Phutball-v0", num_envs=games, opponent=None, rules=rules)
    observations, infos = envs.reset(seed=0)
    masks = infos["action_mask"]
    *arrays, infos = envs.step(np.zeros(games, np.int64))
    arrays += infos.values()
    kept = room_for(observations), room_for(masks)

    def copy_two() -> None:
        for _ in range(STEPS):
            kept[0][...], kept[1][...] = observations, masks

    def copy_whole() -> None:
        for _ in range(STEPS):
            _results = list(map(np.ndarray.copy, arrays))

    return lambda: seconds(copy_whole if whole else copy_two) / STEPS


def cartpole() -> Callable[[], float]:
    envs = gym.make_vec("CartPole-v1", num_envs=GAMES, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    prepared = np.random.default_rng(0).integers(2, size=(STEPS, GAMES))

    def run() -> None:
        for actions in prepared:
            envs.step(actions)

    return lambda: seconds(run) / STEPS


def pgx_hex() -> tuple[Callable[[], float], int]:
    """Its jitted step, and the bytes of the state that the step returns."""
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

    return lambda: seconds(run) / len(prepared), size_of(jax.tree.leaves(state))


def envpool_hex() -> tuple[Callable[[], float], int]:
    """Its step on one worker thread, and the bytes that the step returns."""
    import envpool

    options = {"env_type": "gymnasium", "num_envs": GAMES, "num_threads": 1, "seed": 0}
    envs, rng, prepared = envpool.make("Hex-v1", **options), np.random.default_rng(0), []
    infos = envs.reset()[1]
    for _ in range(100):
        legal = infos["legal_action_mask"]
        prepared.append((rng.random(legal.shape) * legal).argmax(axis=1).astype(np.int32))
        infos = (results := envs.step(prepared[-1]))[4]

    def run() -> float:
        envs = envpool.make("Hex-v1", **options)
        envs.reset()
        began = time.perf_counter()
        for actions in prepared:
            last = envs.step(actions)
        elapsed = time.perf_counter() - began
        assert (last[4]["board"] == infos["board"]).all()
        return elapsed / len(prepared)

    return run, size_of(results)


def size_of(arrays: Any) -> int:
    """The bytes of some arrays in tuples and dicts."""
    if isinstance(arrays, tuple | list | dict):
        return sum(map(size_of, arrays.values() if isinstance(arrays, dict) else arrays))
    return arrays.nbytes


def on_the_ladder(threads: int) -> Callable[[], float]:
    """Times a step of 64 games at levels 11 to 13, which level 12 reaches as the agent."""
    envs: Any = gym.make_vec("phutball/Ladder-v0", num_envs=64, threads=threads)
    agent = pb.players.parse("level:12")

    def actions(step: int) -> list[int]:
        moves = [None if p.winner else agent.choose(p, seed=step) for p in envs.positions]
        each = zip(envs.positions, moves, strict=True)
        return [p.actions(move, frame="ball")[0] if move else 0 for p, move in each]

    envs.reset(seed=0)
    for step in range(600):
        envs.step(actions(step))
    first, prepared, levels = copy.deepcopy(envs), [], []
    for step in range(200):
        prepared.append(actions(step))
        levels.append(envs.step(prepared[-1])[4]["level"])
    assert 11 <= np.mean(levels) <= 13

    def run() -> float:
        again = copy.deepcopy(first)
        elapsed = seconds(lambda: [again.step(actions) for actions in prepared][-1])
        assert again.positions == envs.positions
        return elapsed / len(prepared)

    return run


def in_torchrl(mode: str) -> Callable[[], float]:
    """Times a step of a rollout of 256 games with masks, whose policy costs next to nothing."""
    import torch
    from torchrl.data import Binary
    from torchrl.envs import GymWrapper, default_info_dict_reader

    torch.set_num_threads(1)
    games: Any = gym.make_vec("phutball/Phutball-v0", 256, autoreset_mode=mode, threads=1)
    env = GymWrapper(games, categorical_action_encoding=True)
    if mode == "Disabled":  # Otherwise it reads all of `info` by itself.
        masks = default_info_dict_reader(["action_mask"], [Binary(shape=(256, 294))])
        env = env.set_info_dict_reader(masks)

    def policy(td: Any) -> Any:
        return td.set("action", torch.from_numpy(games.sample_actions()))

    return lambda: seconds(lambda: env.rollout(100, policy, break_when_any_done=False)) / 100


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
    report("a copy of its observations and masks", f"{times['copy'] * 1e6:.0f} us")
    target("step / copy", times["step"] / times["copy"], at_most=1.6)
    report("steps a second", f"{GAMES / times['step']:,.0f}")
    target("times Gymnasium's vector CartPole", times["cartpole"] / times["step"], at_least=1)

    times = side_by_side({"step": stepper(rules="25x25"), "copy": copier(rules="25x25")}, rounds=3)
    report("step / copy on 25x25", f"{times['step'] / times['copy']:.2f}")
    times = side_by_side({f"{n}": stepper(16_384, 100, threads=n) for n in (1, 2)})
    report("16,384 games: two threads / one", f"{times['1'] / times['2']:.2f}")
    over_copy("1,024 games in the ball's frame", 1024, 2, frame="ball")
    over_copy("1,024 games against Greedy", 1024, 2.5, opponent="greedy")
    over_copy("1,024 games, copy=False", 1024, 1, copy=False)
    times = side_by_side({"kept": stepper(copy=False), "fresh": stepper()}, rounds=15)
    report("that step / one with copies", f"{times['kept'] / times['fresh']:.2f}")
    over_copy("64 games", 64, 2)
    over_copy("64 games against Greedy", 64, opponent="greedy")
    over_copy("8 games", 8)
    times = side_by_side({f"{n}": on_the_ladder(n) for n in (1, 2)})
    report("Ladder-v0 at levels 11 to 13, steps a second", f"{64 / times['1']:,.0f}")
    target("that with two threads / one", times["1"] / times["2"], at_least=1.6)
    times = side_by_side({"alone": single(None), "replied": single("greedy")}, rounds=3)
    report("single, no opponent, steps a second", f"{1 / times['alone']:,.0f}")
    report("single against Greedy, steps a second", f"{1 / times['replied']:,.0f}")

    began = time.perf_counter()
    assert pb.perft(pb.Position(), 4) > pb.perft(pb.Position(), 3) == 22_671_816
    report("perft to depth 4 from the start", f"{time.perf_counter() - began:.2f} s")

    envs = gym.make_vec("phutball/Phutball-v0", num_envs=GAMES)
    envs.reset()
    report("bytes that a step returns for a game", f"{size_of(envs.step([0] * GAMES)) // GAMES:,}")
    for peer, hex_of, at_least in (("pgx", pgx_hex, 5), ("envpool", envpool_hex, 1)):
        if not importlib.util.find_spec(peer):
            report(f"times {peer}'s Hex", "not run: `make bench-peers` installs it")
            continue
        step, size = hex_of()
        times = side_by_side({"step": stepper(), "hex": step})
        figures = f"{GAMES / times['hex']:,.0f}; {size // GAMES:,}"
        report(f"{peer}'s Hex: steps a second; bytes for a game", figures)
        target(f"times {peer}'s Hex", times["hex"] / times["step"], at_least=at_least)

    if importlib.util.find_spec("torchrl"):
        times = side_by_side({mode: in_torchrl(mode) for mode in ("Disabled", "SameStep")}, 3)
        for mode, step in times.items():
            report(f"TorchRL with {mode}, steps a second", f"{256 / step:,.0f}")
    else:
        report("TorchRL", "not run: `make test-torch` installs it")
