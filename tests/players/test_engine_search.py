"""The engine as a labeller of many positions."""

import numpy as np
import phutball as pb
import pytest
from helpers import assert_ctrl_c_stops, assert_same
from phutball.players import Engine

ENGINE = Engine(nodes=200)


@pytest.fixture(scope="module", params=["11x9", "11x9,must-continue"])
def positions(request):
    data = pb.selfplay(games=6, player="greedy:noise=0.3", rules=request.param, opening=20)
    positions = next(data.batches(200)).positions
    assert positions.is_jumping.any()
    return positions


@pytest.mark.parametrize("frame", ["mover", "ball"])
def test_its_arrays_agree_with_its_lines(positions, frame):
    found, rows = ENGINE.search(positions, frame=frame), np.arange(len(positions))
    firsts = [
        at.actions(line[0], frame=frame)[0] for at, line in zip(positions, found.lines, strict=True)
    ]
    assert found.actions.tolist() == found.policy.argmax(axis=1).tolist() == firsts
    assert found.policy.sum(axis=1) == pytest.approx(1)
    assert (found.policy > 0).sum() > len(positions)
    assert not found.policy[~positions.action_masks(frame=frame)].any()
    assert_same(found.visits, np.eye(found.policy.shape[1], dtype=np.int64)[firsts])
    assert_same(np.isnan(found.action_values), found.visits == 0)
    assert_same(found.action_values[rows, firsts], found.values)
    assert found.values.min() == -1 < 1 == found.values.max()


def test_it_labels_as_it_plays(positions):
    for position in positions[::20]:
        found = ENGINE.search(position, seed=5)
        assert found.lines[0][0] == ENGINE.choose(position, seed=5)
    for position in (at for at in positions[::10] if not at.is_jumping):
        found = ENGINE.search([position] * 100)  # One of these breaks ties as the game does.
        row = next(pb.selfplay(games=1, player=ENGINE, start=position, max_turns=1).batches(1))
        is_alike = np.isclose(found.policy, row.policy).all(axis=1)
        assert row.search_values[0] in found.values[is_alike]


def test_threads_and_noise_change_nothing(positions):
    one = vars(ENGINE.search(positions, threads=1))
    assert_same(vars(Engine(nodes=200, noise=1).search(positions, threads=3)), one)


def test_bad_input():
    over = pb.Position.parse("h17 men h18").play("h17-h19")
    for positions, options, message in [
        ([], {}, "at least one"),
        (["h10", over], {}, "over"),
        (["9x7", "5x5"], {}, "5x5"),
        (["h10"], {"frame": "red"}, "frame"),
    ]:
        with pytest.raises(ValueError, match=message):
            ENGINE.search(positions, **options)
    assert_ctrl_c_stops("", "pb.players.Engine(nodes=10**12).search(['h10'] * 4)")
