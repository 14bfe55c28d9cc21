"""`Positions` does for many what `Position` does for one."""

import itertools
import pickle
import random

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_ctrl_c_stops, assert_same, cases, crowded, position_of
from reference import random_position, random_walk

BOARDS = ["19x15", "7x5,must-continue", "3x1", "25x25", "6x8"]


def varied(rules, games=12):
    """Positions in mid-jump, finished, and with the ball behind a line among them."""
    rng, rules = random.Random(0), pb.Rules.parse(rules)
    starts = [random_position(rng, rules, rng.choice([0.1, 0.3, 0.6])) for _ in range(games)]
    return [position for start in starts for position in random_walk(rng, start, 25)]


def legal_actions(many):
    masks = many.action_masks()
    return (np.random.default_rng(0).random(masks.shape) * masks).argmax(axis=1)


@pytest.mark.parametrize("rules", BOARDS)
def test_arrays_and_steps_equal_those_of_each_position(rules):
    each = varied(rules)
    many, codes = pb.Positions(each), {None: -1, "red": 0, "blue": 1}
    assert (list(many), len(many), many.rules) == (each, len(each), each[0].rules)
    assert_same(many.boards, np.stack([p.board for p in each]))
    assert_same(many.turns, np.int8([codes[p.turn] for p in each]))
    assert_same(many.winners, np.int8([codes[p.winner] for p in each]))
    assert_same(many.is_jumping, np.array([p.is_jumping for p in each]))
    assert_same(many.action_masks(), np.stack([p.action_mask() for p in each]))
    for features in (None, "jumps"):
        expected = np.stack([p.observation(features=features) for p in each])
        assert_same(many.observations(features=features), expected)
    actions = np.where(many.winners < 0, legal_actions(many), -1)
    assert -1 in actions
    expected = [p if p.winner else p.step(a) for p, a in zip(each, actions, strict=True)]
    assert (list(many.step(actions)), list(many)) == (expected, each)


@pytest.mark.parametrize("rules", BOARDS)
@pytest.mark.parametrize("most", [0, 3, 64])
def test_jumps_equal_those_of_each_position(rules, most):
    each = varied(rules)
    found = pb.Positions(each).jumps(max_jumps=most)
    listed = [list(itertools.islice(p.jumps(distinct=True), most + 1)) for p in each]
    expected = [(row, move) for row, moves in enumerate(listed) for move in moves[:most]]
    assert list(zip(found.owners, found.moves, strict=True)) == expected
    assert list(found.after) == [each[row].play(move) for row, move in expected]
    assert_same(found.complete, np.array([len(moves) <= most for moves in listed]))
    assert (len(found), found.owners.dtype, found.after.rules) == (
        len(expected),
        np.int64,
        each[0].rules,
    )


def test_the_shared_cases():
    for case in cases("jumps.jsonl"):
        found = pb.Positions([position_of(case)]).jumps(max_jumps=10_000)
        assert (len(set(found.after)), found.complete[0]) == (case["distinct"], True)
        assert set(map(str, found.moves)) <= set(case["jumps"])


def test_threads_change_nothing():
    many = pb.Positions(varied("9x7") * 100)
    actions = legal_actions(many)

    def results(threads):
        found = many.jumps(threads=threads)
        arrays = (
            many.observations(features="jumps", threads=threads),
            many.action_masks(threads=threads),
        )
        return (
            *arrays,
            many.step(actions, threads=threads).boards,
            found.owners,
            found.complete,
            found.after.boards,
        )

    assert len(many) > 10_000
    assert_same(results(3), results(1))


def test_a_crowded_board_is_cut_short():
    for rules in ("25x25", "25x25,must-continue"):
        found = pb.Positions([crowded(rules), "n13 men n14"]).jumps()
        assert (found.complete.tolist(), found.moves[-1]) == ([False, True], pb.Move("n13-n15"))
    # Every other point has a man, so the ball can take the same men in a great many orders.
    board = np.indices((25, 25)).sum(axis=0) % 2
    board[:4] = board[-4:] = board[:, :8] = board[:, -8:] = 0
    board[12, 12] = 2
    found = pb.Positions.from_arrays([board], rules="25x25,must-continue").jumps(max_jumps=200)
    assert not found.complete[0]
    assert 0 < len(found) <= 200


def test_indexing():
    each = varied("7x5")
    many, mask = pb.Positions(each), np.arange(len(each)) % 3 == 0
    assert (many[-1], many[np.uint8(2)], many[np.array(2)]) == (each[-1], each[2], each[2])
    for key in (slice(2, 9), slice(None, None, -3), slice(5, 2), slice(0, 10**30)):
        assert list(many[key]) == each[key]
    assert (
        list(many[[3, -1, 3]])
        == list(many[np.int8([3, 0, -1, 0, 3])[::2]])
        == [each[3], each[-1], each[3]]
    )
    assert many[mask] == many[mask.tolist()] == many[::3] != many[1::3]
    assert (list(many[np.array([4])]), each[4] in many, next(reversed(many))) == (
        [each[4]],
        True,
        each[-1],
    )


def test_an_empty_batch_keeps_its_board():
    none = pb.Positions(["9x7"])[[]]
    assert (
        none
        == pb.Positions([], rules="9x7")
        == pb.Positions(none)
        == none.step([])
        == none.jumps().after
    )
    assert (
        none
        == pb.Positions.from_arrays(none.boards, none.turns)
        == pickle.loads(pickle.dumps(none))
    )
    assert (none.observations().shape, none.action_masks().shape) == ((0, 3, 9, 7), (0, 72))
    assert repr(none) == "<Positions: 0 on 9x7>"


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, ">i4"])
def test_from_arrays(dtype):
    many = pb.Positions(varied("7x5,must-continue"))
    many = many[~many.is_jumping & (many.winners < 0)]
    boards = np.asfortranarray(many.boards.astype(dtype))
    assert pb.Positions.from_arrays(boards, many.turns, rules=many.rules) == many
    assert set(pb.Positions.from_arrays(boards.tolist()).turns) == {0}


@pytest.mark.parametrize("rules", BOARDS)
def test_it_pickles_compactly(rules):
    many = pb.Positions(varied(rules))
    saved = pickle.dumps(many)
    assert pickle.loads(saved) == many
    assert len(saved) < 200 + len(many) * (4 + many.rules.rows * many.rules.cols / 8)


@pytest.mark.parametrize(
    "packed",
    [b"\2\0\0", b"\2\0\4\0", b"\2\1\0\0", b"\2\0\0\2", b"\2\0\0\x80", b"\2\0\2\0", b"\xff\xff\0\0"],
)
def test_a_damaged_pickle_is_refused(packed):
    assert list(pb.Positions._unpack(1, "3x1", b"\2\0\1\4")) == [
        pb.Position.parse("3x1 blue men a3")
    ]
    with pytest.raises(ValueError, match=r"damaged|off the|both stand|cannot be under way"):
        pb.Positions._unpack(1, "3x1", packed)


def test_it_is_taken_wherever_many_positions_are():
    many = pb.Positions(["9x7 d4", "blue d6"])
    search = pb.players.Mcts(simulations=2).search
    assert_same(search(many).policy, search(list(many)).policy)
    envs = gym.make_vec(ID, 20, start=many, opponent=None)
    envs.reset(seed=0)
    assert set(envs.positions) == set(many)
    with pytest.raises(ValueError, match="for 9x7, but the rules are 5x5"):
        gym.make(ID, start=many, rules="5x5")


TWO = pb.Positions(["5x3", "blue b2"])


def boards(row, col, value):
    changed = TWO.boards
    changed[1, row, col] = value
    return changed


@pytest.mark.parametrize(
    ("call", "error", "why"),
    [
        (lambda: pb.Positions(["h7", "h77"]), pb.NotationError, "row 1 of positions: .*h77"),
        (lambda: pb.Positions(["h7", 3]), TypeError, "row 1 of positions: .*not int"),
        (lambda: pb.Positions(["h7", "9x7"]), ValueError, "row 1 of positions: .*for 9x7"),
        (lambda: pb.Positions(None), TypeError, "positions must be"),
        (lambda: pb.Positions(itertools.repeat(TWO[0])), ValueError, "at most 4194304"),
        (lambda: TWO.from_arrays(TWO.boards[0]), ValueError, r"\(B, rows, cols\), not \(5, 3\)"),
        (lambda: TWO.from_arrays(TWO.boards, rules="9x7"), ValueError, r"\(2, 9, 7\), not"),
        (lambda: TWO.from_arrays(TWO.boards / 1), TypeError, "integers, not float64"),
        (lambda: TWO.from_arrays(boards(0, 0, 3)), ValueError, "row 1: board holds 3 on a1"),
        (lambda: TWO.from_arrays(boards(0, 0, 2)), ValueError, "row 1: .*one ball"),
        (lambda: TWO.from_arrays(TWO.boards.astype(int) + 256), ValueError, "row 0: .*holds 256"),
        (lambda: TWO.from_arrays(TWO.boards, [0, -1]), ValueError, "row 1: a turn is 0"),
        (lambda: TWO.from_arrays(TWO.boards, [0]), ValueError, r"turns must have shape \(2,\)"),
        (lambda: TWO.step([0, 23]), pb.IllegalMoveError, "row 1: action 23 is illegal"),
        (lambda: TWO.step([0, -1]), ValueError, "row 1: action -1 is outside"),
        (lambda: TWO.step([0]), ValueError, r"shape \(2,\), not \(1,\)"),
        (lambda: TWO.step([0.0, 1.0]), TypeError, "integers"),
        (lambda: TWO.jumps(max_jumps=-1), ValueError, "max_jumps"),
        (lambda: TWO.observations(threads=0), ValueError, "threads"),
        (lambda: TWO[2], IndexError, "no position 2 among 2"),
        (lambda: TWO[-(10**50)], IndexError, "no position -1000"),
        (lambda: TWO[[0, -3]], IndexError, "row 1 of the indices: there is no position -3"),
        (lambda: TWO[[True]], IndexError, r"a mask must have shape \(2,\), not \(1,\)"),
        (lambda: TWO[[[0], [1]]], IndexError, r"indices must have shape \(2,\), not \(2, 1\)"),
        (lambda: TWO[[0.5]], TypeError, "integers, not float64"),
        (lambda: TWO[True], TypeError, "an index must be .* not bool"),
        (lambda: TWO["a"], TypeError, "an index must be .* not str"),
    ],
)
def test_bad_input(call, error, why):
    with pytest.raises(error, match=why):
        call()


@pytest.mark.parametrize(
    "call",
    [
        "many.jumps(max_jumps=1000, threads=1)",
        "[many.observations(features='jumps') for _ in range(99)]",
    ],
)
def test_ctrl_c(call):
    assert_ctrl_c_stops("many = pb.Positions([crowded('19x15,must-continue')] * 200_000)", call)


@pytest.mark.parametrize("rules", BOARDS)
def test_packing_keeps_everything(rules):
    many = pb.Positions(varied(rules))
    packed = many.pack()
    assert (packed.dtype, packed.shape[0]) == (np.uint8, len(many))
    assert pb.Positions.unpack(packed, rules=rules) == many
    assert pb.Positions.unpack(np.asfortranarray(packed)[::-2], rules=rules) == many[::-2]
    assert pb.Positions.concat([many[:5], many[:0], many[5:]]) == many
    assert pb.Positions.unpack(many[:0].pack(), rules=rules) == many[:0]


@pytest.mark.parametrize("rules", ["19x15", "7x5,must-continue"])
def test_arrays_keep_a_jump_under_way(rules):
    many = pb.Positions([position for position in varied(rules) if not position.winner])
    assert many.is_jumping.any()
    again = pb.Positions.from_arrays(many.boards, many.turns, jumping=many.is_jumping, rules=rules)
    assert again == many


ONE = pb.Positions(["9x7"])


@pytest.mark.parametrize(
    ("call", "error", "why"),
    [
        (lambda: pb.Positions.unpack(ONE.pack()), ValueError, r"\(B, 39\) on 19x15, not \(1, 11"),
        (lambda: pb.Positions.unpack(ONE.pack() / 1), TypeError, "must be uint8"),
        (lambda: pb.Positions.unpack(~ONE.pack(), rules="9x7"), ValueError, "row 0: .* damaged"),
        (lambda: pb.Positions.concat([]), ValueError, "no batches"),
        (lambda: pb.Positions.concat(ONE), TypeError, "a list of Positions"),
        (lambda: pb.Positions.concat([ONE, "h10"]), TypeError, "batch 1 must be a Positions"),
        (lambda: pb.Positions.concat([ONE, pb.Positions(["h10"])]), ValueError, "1 is on 19x15"),
        (lambda: pb.Positions.from_arrays(ONE.boards, jumping=[True]), ValueError, "row 0: a jump"),
        (lambda: pb.Positions.from_arrays(ONE.boards, jumping=[0.5]), TypeError, "must be bool"),
        (lambda: pb.Positions.from_arrays(ONE.boards, jumping=True), ValueError, "shape"),
    ],
)
def test_bad_input_to_the_other_ways_in(call, error, why):
    with pytest.raises(error, match=why):
        call()
