"""What a release stored must open in every later one. Add samples; never change these."""

import pickle

import numpy as np
import phutball as pb
import pytest
from helpers import HERE
from phutball import players

SAMPLES = HERE / "samples"


def test_record_1():
    game = pb.Game.load(SAMPLES / "record-1.txt")
    assert game.tags == {"Red": 'Zoë "Z"', "Blue": "level:3"}
    assert game.positions[0].text == "9x7,must-continue blue ball d5 men d6"
    assert (list(map(str, game.moves)), game.winner) == (["d8", "d5-d7-d9"], "red")


def test_dataset_1():
    data = pb.Dataset(SAMPLES / "dataset-1")
    assert (len(data), data.rules, data[0].tags["Red"]) == (6, pb.Rules(7, 5), "mcts:simulations=4")
    assert (
        data.table()["winner"].to_pylist()
        == [game.winner for game in data]
        == [None, "red", None, "red", None, None]
    )
    (batch,) = data.batches(1000)
    assert (len(batch), np.count_nonzero(batch.policy)) == (38, 137)
    assert {row.name for row in pb.ratings(data)} == {"mcts:simulations=4", "greedy"}


def test_pickles_1():
    saved = pickle.loads((SAMPLES / "pickles-1.pickle").read_bytes())
    jumping = pb.Position.parse("9x7 blue jumping ball d7 men d8")
    assert saved["values"] == [pb.Rules(9, 7), jumping, pb.Move("h10-h12"), pb.Side.BLUE]
    assert saved["players"] == [
        players.Random(),
        players.Greedy(noise=0.5),
        players.AlphaBeta(depth=2),
        players.Mcts(simulations=4),
    ]
    assert saved["game"] == pb.Game.load(SAMPLES / "record-1.txt")
    assert [row.wins for row in saved["tournament"].standings] == [
        row.wins for row in pb.ratings(saved["tournament"].data)
    ]
    assert saved["puzzle"].position.play(saved["puzzle"].solutions[0]).winner
    assert saved["analysis"].move == pb.Move("h17-h19")
    assert saved["env"].position == saved["envs"].positions[1] == jumping
    assert saved["env"].step(67)[1:3] == (-1, True)
    assert saved["envs"].step(saved["envs"].sample_actions())[0].shape == (2, 3, 9, 7)


def test_more_pickles_1():
    saved = pickle.loads((SAMPLES / "pickles-1-more.pickle").read_bytes())
    assert saved["zoo"].position.text == "9x7 blue jumping ball d3 men d2"
    saved["zoo"].step(63)
    assert saved["zoo"].rewards == {"player_0": -1, "player_1": 1}
    assert saved["batch"].observations.shape == (3, 3, 5, 3)
    assert saved["picture"].svg.count("<polygon") == 1
    assert saved["search"].actions.tolist() == [15]


def test_newer_pickles_are_refused_clearly():
    with pytest.raises(ValueError, match="upgrade"):
        pb._native.unpickle(2, "Position", "h10")
    with pytest.raises(ValueError, match="upgrade"):
        pb.Game().__setstate__((2, {}))
