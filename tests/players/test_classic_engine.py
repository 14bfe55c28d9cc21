import itertools
import random

import gymnasium as gym
import phutball as pb
import pytest
from helpers import ID, cases, crowded, position_of
from phutball import players, tactics
from phutball.players import AlphaBeta
from reference import random_position, random_rules, random_walk


@pytest.mark.parametrize("seed", range(200))
def test_it_wins_defends_and_scores_no_own_goal_by_choice(seed):
    rng = random.Random(seed)
    for position in random_walk(rng, random_position(rng, random_rules(rng, 8), 0.2), 8):
        if position.winner:
            break
        found, end = AlphaBeta(depth=3).analyse(position, seed=seed), position
        for move in found.line:
            end = end.play(move)
        after = position.play(found.move)
        if tactics.winning_jump(position):
            assert (after.winner, found.score) == (position.turn, 999)
        elif tactics.winning_placements(position):
            assert found.score == 997
        elif tactics.defences(position) and found.score > -500:
            assert not after.winner
            assert not tactics.winning_jump(after)
        elif any(not position.play(move).winner for move in position.moves()):
            assert not after.winner
            assert (found.score == -998) == (not tactics.defences(position))


def test_it_solves_puzzles():
    engine = AlphaBeta(nodes=5000)
    for puzzle in tactics.puzzles("defend", count=50):
        assert not tactics.winning_jump(puzzle.position.play(engine.choose(puzzle.position)))
    for puzzle in tactics.puzzles("force", count=15, hops=2):
        assert engine.analyse(puzzle.position).score == 997
    for case in cases("wins.jsonl")[:15]:
        assert AlphaBeta(nodes=10**6).analyse(position_of(case)).score == 999


def test_budgets_are_kept_and_reproducible():
    position = pb.Position(men=["h11", "g9", "k13"])
    first = AlphaBeta(nodes=3000).analyse(position)
    AlphaBeta(nodes=50_000).analyse(position)
    assert AlphaBeta(nodes=3000).analyse(position) == first
    assert (first.nodes, AlphaBeta(depth=4).analyse(position).depth) == (3000, 4)
    assert AlphaBeta(nodes=3000).choose(position) == first.move
    tables = (
        pb.selfplay(games=20, player="alphabeta:nodes=200", threads=n).table() for n in (1, 3)
    )
    assert next(tables) == next(tables)


@pytest.mark.parametrize(
    "engine", [AlphaBeta(nodes=1), AlphaBeta(seconds=0.02), AlphaBeta(depth=2)]
)
@pytest.mark.parametrize("rules", ["19x15", "19x15,must-continue"])
def test_it_answers_on_crowded_boards(engine, rules):
    for case in cases("wins.jsonl")[15::3]:
        position = pb.Position(case["ball"], case["men"], turn=case["turn"], rules=rules)
        assert position.play(engine.choose(position)).turn != position.turn
    assert crowded().play(engine.choose(crowded())).winner != "blue"


def test_it_is_an_opponent():
    envs = gym.make_vec(ID, 8, rules="9x7", opponent="alphabeta:depth=2", plays="either")
    envs.reset(seed=0)
    rewards = [reward for _ in range(30) for reward in envs.step(envs.sample_actions())[1]]
    assert (rewards.count(1), rewards.count(-1) > 8) == (0, True)


def test_the_lower_rungs_of_the_ladder_are_evenly_spaced():
    assert (players.parse("Level: 10"), players.parse("level:17")) == (
        players.Greedy(),
        AlphaBeta(),
    )
    for lower, higher in itertools.pairwise(f"level:{level}" for level in range(1, 14)):
        best = pb.tournament([lower, higher], games=300).standings[0]
        assert best.name == higher
        assert 0.65 <= best.wins / 300 <= 0.9


@pytest.mark.parametrize(
    "text", ["level:0", "level:99", "level", "alphabeta:depth=1.5", "alphabeta:nodes=0"]
)
def test_bad_texts(text):
    with pytest.raises(
        pb.NotationError, match=r"level:1 to level:25.*depth, nodes, seconds, noise"
    ):
        players.parse(text)
