"""What a search tells of its thoughts."""

import copy
import dataclasses
import pickle

import numpy as np
import phutball as pb
import pytest
from helpers import HERE, assert_same, flat
from phutball import tactics
from phutball.players import Mcts


def end_of(position, line):
    for move in line:
        position = position.play(move)
    return position


@pytest.mark.parametrize("evaluator", [None, flat])
@pytest.mark.parametrize("rules", ["9x7", "9x7,must-continue"])
@pytest.mark.parametrize("simulations", [1, 40])
def test_every_result_is_whole_and_legal(evaluator, rules, simulations):
    positions = next(pb.selfplay(games=20, player="random", rules=rules).batches(400)).positions
    found = Mcts(evaluator, simulations=simulations).search(positions)
    assert (found.visits.sum(axis=1) == simulations).all()
    assert_same(np.isnan(found.action_values), found.visits == 0)
    assert not found.visits[~positions.action_masks()].any()
    assert found.visits[np.arange(len(positions)), found.actions].all()
    for position, action, line in zip(positions, found.actions, found.lines, strict=True):
        assert position.actions(line[0])[0] == action
        assert not end_of(position, line).is_jumping


def test_a_line_plays_out_the_win_that_the_search_saw():
    positions = [puzzle.position for puzzle in tactics.puzzles("win", count=10, hops=5)]
    found = Mcts(flat).search(positions)
    assert [end_of(*pair).winner for pair in zip(positions, found.lines, strict=True)] == [
        position.turn for position in positions
    ]
    assert np.nanmin(found.action_values) == 1
    lost = pb.Position.parse("3x2 a2 men a1 b1")
    found = Mcts(flat).search([lost])
    assert (end_of(lost, found.lines[0]).winner, found.values[0]) == ("blue", -1)


def test_it_is_a_plain_record_that_copies_keep_whole():
    found = Mcts().search(["h10", "blue h10 men h9"])
    assert [*dataclasses.asdict(found)] == [*vars(found)]
    assert repr(found) == "<SearchResult: 2 positions, 294 actions each>"
    changed = dataclasses.replace(found, values=-found.values)
    for other in (pickle.loads(pickle.dumps(found)), copy.deepcopy(found), changed):
        assert_same([other.visits, other.action_values], [found.visits, found.action_values])
        assert other.lines == found.lines


def test_stored_results_open():
    without, whole = (
        pickle.loads((HERE / "samples" / f"search-result-{version}.pickle").read_bytes())["found"]
        for version in ("0.3.0", "0.4.0")
    )
    assert without.actions.tolist() == whole.actions.tolist() == [15]
    assert (whole.visits[0, 15], whole.lines) == (64, ((pb.Move("b3-b5"),),))
    assert (without.visits, without.action_values, without.lines) == (None, None, None)
