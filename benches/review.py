"""How long a review takes, and whether it marks the moves that lose games."""

import functools
import itertools
import random
import statistics
from collections.abc import Iterator

import phutball as pb
from phutball import tactics
from timing import report, seconds, side_by_side, target

_PROOF_NODES = 300_000


def first_turns(player: str, turns: int, count: int) -> list[pb.Game]:
    """The beginnings of games that last that long."""
    games = pb.selfplay(games=200, player=player, opening=4, max_turns=turns, progress=False)
    return [game for game in games if len(game.moves) == turns][:count]


def speed() -> None:
    review = functools.partial(pb.review, progress=False)
    for player in ("engine:nodes=2000", "level:13", "greedy", "random"):
        games = first_turns(player, 100, 5)
        took = statistics.median(seconds(functools.partial(review, game)) for game in games)
        target(f"seconds for 100 turns of {player}", took, at_most=5)
    (game,) = first_turns("level:13", 100, 1)
    works = {
        "one": lambda: seconds(lambda: review(game, threads=1)),
        "all": lambda: seconds(lambda: review(game)),
    }
    took_by = side_by_side(works, 3)
    report("time on all cores, over that on one", f"{took_by['all'] / took_by['one']:.2f}")


def proved_winner(position: pb.Position) -> pb.Side | None:
    try:
        proof = tactics.solve(position, max_nodes=_PROOF_NODES, threads=1, progress=False)
    except pb.BudgetError:
        return None
    return proof.winner


def spoiler(position: pb.Position, rng: random.Random) -> pb.Move | None:
    """A move that is proved to lose, of two placements and the two most backward jumps."""
    forward = 1 if position.turn == "red" else -1
    jumps = list(itertools.islice(position.jumps(distinct=True), 200))
    jumps.sort(key=lambda jump: forward * int(jump.points[-1][1:]))
    placements = list(itertools.takewhile(lambda move: not move.is_jump, position.moves()))
    for move in rng.sample(placements, 2) + jumps[:2]:
        after = position.play(move)
        if not after.winner and proved_winner(after) == after.turn:
            return move
    return None


def spoiled_games(rules: str, opening: int) -> Iterator[tuple[pb.Game, int]]:
    """Engine games with one move that turns a proved win into a proved loss, and its turn.

    The move comes as early after turn 4 as both can be proved, where it is hardest to see.
    """
    rng, engine = random.Random(0), pb.players.Engine(nodes=2000)
    games = pb.selfplay(games=1000, player=engine, rules=rules, opening=opening, progress=False)
    for game in (game for game in games if game.winner):
        won = itertools.takewhile(
            lambda turn, game=game: proved_winner(game.positions[turn - 1]) == game.winner,
            range(len(game.moves), 4, -2),
        )
        for turn in reversed(list(won)):
            if move := spoiler(game.positions[turn - 1], rng):
                while len(game.moves) >= turn:
                    game.undo()
                game.play(move)
                while not game.winner and len(game.moves) < turn + 200:
                    game.play(engine.choose(game.position, seed=len(game.moves)))
                yield game, turn
                break


def blunders(rules: str, opening: int) -> None:
    marked = proved = 0
    for game, turn in itertools.islice(spoiled_games(rules, opening), 100):
        row = pb.review(game, progress=False)[turn - 1]
        marked += row.blunder
        proved += row.proved_before == row.side and row.proved_after not in (None, row.side)
    target(f"losing moves marked, of 100 on {rules}", marked, at_least=100)
    report("those that it also proved", str(proved))


def main() -> None:
    speed()
    blunders("11x9", 4)
    blunders("19x15", 60)  # On an emptier board, few single moves can be proved to lose.
