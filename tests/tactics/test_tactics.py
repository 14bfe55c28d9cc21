import pickle
import random
from dataclasses import replace

import gymnasium as gym
import phutball as pb
import pytest
from helpers import ID, cases, crowded, position_of
from phutball import tactics
from reference import OTHER, State, point, random_position, random_rules, random_walk


def can_win(state):
    return any(after.winner == state.turn for _, after in state.jumps())


def is_safe(after):
    return after.winner != after.turn and not can_win(after)


def fewest_hops(position):
    wins = (jump for jump in position.jumps() if position.play(jump).winner == position.turn)
    return min((len(jump.points) - 1 for jump in wins), default=None)


def passed(position):
    return pb.Position(position.ball, position.men, turn=OTHER[position.turn], rules=position.rules)


@pytest.mark.parametrize("case", cases("wins.jsonl") + cases("jumps.jsonl"))
def test_cases(case):
    position = position_of(case)
    win = tactics.winning_jump(position)
    assert (win is not None) == case["can_win"]
    assert win is None or position.play(win).winner == position.turn


@pytest.mark.parametrize("seed", range(40))
def test_winning_jump_in_mid_jump_and_under_both_rules(seed):
    rng = random.Random(seed)
    for position in random_walk(rng, random_position(rng, random_rules(rng, 7), 0.35), 12):
        win = tactics.winning_jump(position)
        assert (win is not None) == can_win(State.of(position))
        assert win is None or position.play(win).winner == position.turn


def test_running_out_is_never_a_no():
    for case in cases("wins.jsonl"):
        with pytest.raises(pb.BudgetError, match="after 50 nodes"):
            tactics.winning_jump(position_of(case), max_nodes=50)
    for solver in (tactics.defences, tactics.winning_placements):
        with pytest.raises(pb.BudgetError):
            solver(crowded(), max_nodes=1000)


@pytest.mark.parametrize("seed", range(60))
def test_defences_and_winning_placements_match_brute_force(seed):
    rng = random.Random(seed)
    rules = pb.Rules(rng.randint(4, 6), rng.randint(1, 4), must_continue=seed % 2 == 0)
    for position in random_walk(rng, random_position(rng, rules, 0.2), 3):
        state = State.of(position)
        found = [State.of(position.play(move)) for move in tactics.defences(position)]
        assert len(found) == len(set(found))
        assert set(found) == {after for _, after in state.turns() if is_safe(after)}
        assert [str(move) for move in tactics.winning_placements(position)] == [
            text
            for text, after in state.placements()
            if not any(is_safe(reply) for _, reply in after.turns())
        ]


@pytest.mark.parametrize("rules", ["11x9", "7x5,must-continue", "9x1"])
def test_puzzles_have_exact_solutions(rules):
    for puzzle in tactics.puzzles("win", count=8, rules=rules):
        position = puzzle.position
        outcomes = {position.play(jump) for jump in position.jumps()}
        won = {after for after in outcomes if after.winner == position.turn}
        assert sorted(position.play(move).text for move in puzzle.solutions) == sorted(
            p.text for p in won
        )
        assert fewest_hops(position) == puzzle.hops == len(puzzle.solutions[0].points) - 1
    for puzzle in tactics.puzzles("defend", count=8, rules=rules):
        assert (fewest_hops(puzzle.position), fewest_hops(passed(puzzle.position))) == (
            None,
            puzzle.hops,
        )
        assert list(puzzle.solutions) == tactics.defences(puzzle.position) != []
    for puzzle in tactics.puzzles("force", count=4, rules=rules):
        assert fewest_hops(puzzle.position) is None
        assert set(puzzle.solutions) == set(tactics.winning_placements(puzzle.position))
        assert fewest_hops(passed(puzzle.position.play(puzzle.solutions[0]))) == puzzle.hops


@pytest.mark.parametrize("hops", [4, 7, 10])
def test_hopping_forward_solves_few_long_wins(hops):
    def forward_wins(state):
        mover = replace(state)
        while state.hops() and replace(state, jumping=False).winner != mover.turn:
            state = max(state.hops(), key=lambda after: mover.seen(after.ball)[0])
        return state.ended().winner == mover.turn

    puzzles = tactics.puzzles("win", count=60, hops=hops)
    assert {puzzle.hops for puzzle in puzzles} == {hops}
    assert sum(forward_wins(State.of(puzzle.position)) for puzzle in puzzles) < 15


def test_placing_beside_the_ball_solves_few_defences():
    def beside(puzzle):
        row, col = point(puzzle.position.ball)
        placed = (point(str(move)) for move in puzzle.solutions if not move.is_jump)
        return any(abs(r - row) <= 1 and abs(c - col) <= 1 for r, c in placed)

    assert sum(map(beside, tactics.puzzles("defend", count=100))) < 25


def test_puzzles_are_seeded_distinct_and_can_be_starts():
    puzzles = tactics.puzzles("win", count=200, rules="7x5", seed=3)
    assert puzzles[:20] == tactics.puzzles("win", count=20, rules="7x5", seed=3)
    assert puzzles[:20] != tactics.puzzles("win", count=20, rules="7x5", seed=4)
    positions = {puzzle.position for puzzle in pickle.loads(pickle.dumps(puzzles))}
    assert (len(positions), {position.turn for position in positions}) == (200, {"red", "blue"})
    envs = gym.make_vec(ID, 20, start=puzzles)
    envs.reset()
    assert set(envs.positions) <= positions


def test_puzzles_that_cannot_be_had():
    with pytest.raises(pb.BudgetError, match="found only 0 of 1"):
        tactics.puzzles("win", count=1, hops=9, rules="3x3")
    with pytest.raises(ValueError, match="'win' or 'defend' or 'force'"):
        tactics.puzzles("mate")
