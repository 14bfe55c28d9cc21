"""What a release does and offers, in a form that later builds are compared with.

`python tests/pins.py` adds the digests that tests/released lacks, and never changes one. It also
takes a new snapshot of the public surface. It uses public names alone, so any release can run it.
"""

import functools
import hashlib
import importlib
import inspect
import json
import random
from pathlib import Path

import click
import gymnasium as gym
import numpy as np
import phutball as pb
import without_torch
from phutball._cli import main
from reference import random_position, random_walk

RELEASED = Path(__file__).parent / "released"
ID = "phutball/Phutball-v0"
OPTIONS = ["", ",must-continue"]
YARDSTICKS = [
    "random",
    "greedy",
    "alphabeta",
    *(f"level:{level}" for level in range(1, 18)),
    *(f"alphabeta:depth={depth}" for depth in (1, 2, 3, 4, 6, 8)),
    "alphabeta:depth=5,nodes=700,noise=0.1",
]
# These may improve. Their pins hold for their latest play version.
OTHERS = ["mcts:simulations=12", "mcts:simulations=5,exact=false,exploration=0", "engine:nodes=700"]
ENVIRONMENTS = {
    "default": {},
    "self-play": {"opponent": None, "rules": "9x7", "opening": 3, "max_turns": 25},
    "random": {"opponent": "random", "rules": "5x3,must-continue", "plays": "either", "opening": 5},
    "cut off": {"rules": "11x9", "plays": "either", "start": ["e6", "blue c4"], "max_turns": 7},
    "engine": {"opponent": "level:12", "rules": "13x11", "plays": "second", "opening": 30},
    "ladder": {
        "opponent": "ladder",
        "rules": "8x6",
        "frame": "ball",
        "shaping": 0.5,
        "opening": 20,
    },
}


def digest(values):
    text = json.dumps(values, default=lambda array: np.asarray(array).tolist(), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def games(player, rules):
    """Whole games. The slower the player, the fewer."""
    count = 2 if hasattr(pb.players.parse(player), "depth") else 12
    options = {"rules": rules, "opening": 2, "max_turns": 40 if count == 2 else 300, "seed": 7}
    table = pb.selfplay(games=count, player=player, **options).table()
    return table.select(["start", "actions", "turns", "winner"]).to_pylist()


@functools.cache
def crowded_positions(option):
    """Boards with 20% to 90% men, some in mid-jump, where players cannot see every jump."""
    rng, found = random.Random(3), []
    for size in ("19x15", "25x25", "25x7", "7x5"):
        for density in (0.2, 0.27, 0.33, 0.4, 0.6, 0.9):
            start = random_position(rng, pb.Rules.parse(size + option), density)
            found += [position for position in random_walk(rng, start, 2) if not position.winner]
    return found


def crowded_moves(player, option):
    choose, positions = pb.players.parse(player).choose, crowded_positions(option)
    return [str(choose(position, seed=seed)) for seed, position in enumerate(positions)]


def analyses(option):
    engine = pb.players.AlphaBeta(nodes=4000)
    found = [engine.analyse(position, seed=1) for position in crowded_positions(option)]
    return [[list(map(str, a.line)), float(a.score), a.depth, a.nodes] for a in found]


def stored_policies(player, option):
    """Every bit of them, which no system's mathematics may change."""
    data = pb.selfplay(games=6, player=player, rules="13x11" + option, opening=3, max_turns=40)
    return data.table().select(["policy_actions", "policy_weights", "search_values"]).to_pylist()


def environment_run(options, kind):
    """Everything that 150 steps return, with an illegal action now and then.

    The last observation and mask of a game that is cut off against an opponent are left out, since
    0.1.0 gave them in the wrong frame.
    """
    mode, vectorisation = kind.split()
    if vectorisation == "native":
        envs = gym.make_vec(ID, 4, autoreset_mode=mode, **options)
    else:
        envs = gym.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **options)
    observations, infos = envs.reset(seed=11)
    rng, run = random.Random(0), [observations]
    for _ in range(150):
        draws = [(rng.random(), np.flatnonzero(mask)) for mask in infos["action_mask"]]
        actions = [0 if draw < 0.01 else legal[int(draw * len(legal))] for draw, legal in draws]
        if vectorisation == "native":
            actions[:2] = envs.sample_actions()[:2]
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        kept = ~truncated | terminated | (options.get("opponent", "greedy") is None)
        run += [rewards, terminated, truncated, observations[kept], infos["action_mask"][kept]]
        run += [infos[key] for key in ("to_move", "ball_row", "illegal")]
        if "final_obs" in infos:
            run += list(infos["final_obs"][infos["_final_obs"] & kept])
    return run


def seeded_runs():
    """Each run's name, and a function that makes it."""
    runs = {}
    for option in OPTIONS:
        for player in YARDSTICKS + OTHERS:
            for size in ("19x15", "13x11", "9x7", "25x25", "8x1"):
                runs[f"{player} on {size}{option}"] = games, player, size + option
            runs[f"{player} on crowded{option}"] = crowded_moves, player, option
        runs[f"analysis on crowded{option}"] = analyses, option
        for player in (OTHERS[0], OTHERS[2]):
            runs[f"{player}, stored policies{option}"] = stored_policies, player, option
    for name, options in ENVIRONMENTS.items():
        for kind in ("NextStep native", "SameStep native", "NextStep sync"):
            runs[f"environment: {name}, {kind}"] = environment_run, options, kind
    return {name: functools.partial(*call) for name, call in runs.items()}


def parameters(name, function):
    """A line for each parameter, with its place and its default, and one for those it needs."""
    try:
        found = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    except ValueError:  # Exceptions have none.
        return
    for place, parameter in enumerate(found):
        kind = parameter.kind.name.lower().replace("_", " ")
        where = f"{kind} {place}" if kind.startswith("positional") else kind
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}({parameter.name}) {where}{default}"
    needed = [p.name for p in found if p.default is p.empty and not p.kind.name.startswith("VAR")]
    yield f"{name} needs {', '.join(needed) or 'nothing'}"


def members(name, value):
    """Lines for a function or a class, with the members that this package gives the class."""
    yield name
    if not inspect.isclass(value):
        yield from parameters(name, value) if callable(value) else ()
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("phutball")]
    if not name.startswith("returned") and not issubclass(value, str):
        yield from parameters(name, value)
    own = {member for base in ours for member in [*vars(base), *inspect.get_annotations(base)]}
    for member in own:
        if member in ("__len__", "__getitem__", "__iter__") or not member.startswith("_"):
            yield f"{name}.{member}"
            if member[0] != "_" and inspect.isroutine(method := getattr(value, member, None)):
                yield from parameters(f"{name}.{member}", method)


def flags():
    yield from (f"phutball {flag}" for parameter in main.params for flag in parameter.opts)
    for name, command in main.commands.items():
        needed = [parameter.opts[0] for parameter in command.params if parameter.required]
        yield f"phutball {name} needs {', '.join(needed) or 'nothing'}"
        for option in (p for p in command.params if isinstance(p, click.Option)):
            has_default = isinstance(option.default, str | int) and not option.is_flag
            default = f" = {option.default!r}" if has_default else ""
            yield f"phutball {name} {'/'.join(option.opts + option.secondary_opts)}{default}"


def public_surface():
    """Every public name, parameter, flag and environment id, a line each."""
    lines = {*flags(), *(f"environment {id}" for id in gym.registry if id.startswith("phutball"))}
    for part in ("", ".players", ".tactics", ".display", ".envs", ".envs.pettingzoo", ".envs.sb3"):
        module = importlib.import_module(f"phutball{part}")
        for name in module.__all__:
            lines.update(members(f"{module.__name__}.{name}", getattr(module, name)))
    result = pb.tournament(["random", "greedy"], games=2, rules="5x5")
    returned = {
        "afterstates": pb.Position().afterstates(max_jumps=1),
        "Positions.jumps": pb.Positions([]).jumps(),
        "tournament": result,
        "ratings": result.standings,
        "ratings[0]": result.standings[0],
        "batches": next(result.data.batches(1)),
        "pettingzoo.env": pb.envs.pettingzoo.env(),
        "display.play": pb.display.play(),
        "display.replay": pb.display.replay("h11"),
    }
    for name, value in returned.items():
        lines.update(members(f"returned by {name}", type(value)))
    return lines


def pinned_digests():
    return json.loads((RELEASED / "digests.json").read_text())


def pinned_surface():
    return set((RELEASED / "surface.txt").read_text().splitlines())


if __name__ == "__main__":
    pinned = pinned_digests()
    pinned |= {name: digest(run()) for name, run in seeded_runs().items() if name not in pinned}
    (RELEASED / "digests.json").write_text(json.dumps(pinned, indent=0) + "\n")
    with without_torch.stable_baselines3():
        lines = sorted(public_surface())
    (RELEASED / "surface.txt").write_text("".join(f"{line}\n" for line in lines))
