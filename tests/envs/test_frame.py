"""`frame="ball"` is the mover's frame after `np.roll`, wherever an array is given or taken."""

import pickle
import random

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, Net, assert_same, flat, last_legal
from phutball.players import Batch, Mcts, Policy
from reference import random_position, random_walk

BOARDS = ["19x15", "8x6", "7x4,must-continue", "9x1", "6x1", "3x25", "25x25"]


def shift(observation):
    """What takes the ball, where it is drawn, to where it starts."""
    (_, rows, cols), ((row, col),) = observation.shape, np.argwhere(observation[1])
    return np.array([(rows - 1) // 2 - row, cols // 2 - col])


def rolled(observation):
    planes = np.roll(observation, shift(observation), (1, 2))
    planes[1] = observation[1]
    return planes


def rolled_actions(numbers, observation):
    """`numbers` has an entry for each action."""
    placements = numbers[:-9].reshape(observation.shape[1:])
    return np.r_[np.roll(placements, shift(observation), (0, 1)).ravel(), numbers[-9:]]


def rolled_action(action, observation):
    return rolled_actions(np.arange(observation[0].size + 9) == action, observation).argmax()


def each(roll, *arrays):
    return np.stack([roll(*row) for row in zip(*arrays, strict=True)])


def varied(rules):
    rng, rules = random.Random(0), pb.Rules.parse(rules)
    starts = (random_position(rng, rules, rng.choice([0.1, 0.4, 0.5])) for _ in range(40))
    return [position for start in starts for position in random_walk(rng, start, 8)]


def test_a_position_by_eye():
    position = pb.Position.parse("5x3 blue ball a2 men a1 c2 b5")
    men, ball, _ = position.observation(frame="ball")
    # Blue plays toward row 1, so a1 is ahead of the ball. Round the edges, c2 is to its left.
    assert men.tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert np.argwhere(ball).tolist() == [[3, 0]]
    assert position.actions("b2", frame="ball") == [8]


@pytest.mark.parametrize("rules", BOARDS)
def test_positions(rules):
    many, rng = pb.Positions(varied(rules)), np.random.default_rng(0)
    plain, masks = many.observations(features="jumps"), many.action_masks()
    assert many.is_jumping.any()
    assert (many.winners >= 0).any()
    expected = each(rolled, plain), each(rolled_actions, masks, plain)
    assert_same(many.observations(features="jumps", frame="ball"), expected[0])
    assert_same(many.action_masks(frame="ball"), expected[1])
    batch = Batch(many, frame="ball")
    assert_same((batch.observations, batch.action_masks), (expected[0][:, :3], expected[1]))
    actions = (masks * rng.random(masks.shape)).argmax(axis=1)
    shown, after = each(rolled_action, actions, plain), many.step(actions)
    assert many.step(shown, frame="ball") == after
    for row, position in enumerate(many):
        assert_same(position.observation(frame="ball"), expected[0][row, :3])
        assert_same(position.action_mask(frame="ball"), expected[1][row])
        assert position.winner or position.step(shown[row], frame="ball") == after[row]


@pytest.mark.parametrize(
    "text", ["jumping h19 men h18", "blue jumping a19 men a18", "p20 men p19", "blue a0 men a1 b2"]
)
def test_a_ball_on_or_behind_a_goal_line(text):
    position = pb.Position.parse(text)
    plain = position.observation(features="jumps")
    assert_same(position.observation(features="jumps", frame="ball"), rolled(plain))


def test_moves_and_afterstates():
    position = pb.Position.parse("8x6 blue b3 men b2 c4 d6")
    found = position.afterstates(max_jumps=9, frame="ball")
    assert_same(found.observations, each(rolled, position.afterstates(max_jumps=9).observations))
    for move in found.moves:
        after = position
        for action in position.actions(move, frame="ball"):
            after = after.step(action, frame="ball")
        assert after == position.play(move)


def test_an_illegal_action_is_named_as_it_was_given():
    position, why = pb.Position("c3"), "action 142 is illegal: cannot place a man on c3"
    env = gym.make(ID, start=position, frame="ball", on_illegal="raise")
    env.reset()
    for call in (
        lambda: position.step(142, frame="ball"),
        lambda: pb.Positions([position]).step([142], frame="ball"),
        lambda: Policy(lambda _: [142], frame="ball").choose(position),
        lambda: env.step(142),
    ):
        with pytest.raises(pb.IllegalMoveError, match=why):
            call()


@pytest.mark.parametrize("opponent", [None, "random", "level:11"])
@pytest.mark.parametrize("rules", ["19x15", "6x4"])
def test_environments(rules, opponent):
    options = {"rules": rules, "opening": 14 if rules == "6x4" else 120, "max_turns": 7}
    options |= {"opponent": opponent, "plays": "either", "features": "jumps"}
    ours, plain = (gym.make_vec(ID, 20, frame=frame, **options) for frame in ("ball", "mover"))
    ours.reset(seed=0)
    seen = plain.reset(seed=0)[0]
    for _ in range(25):
        actions, shown = plain.sample_actions(), ours.sample_actions()
        assert_same(shown, each(rolled_action, actions, seen))
        seen, *results, infos = plain.step(actions)
        infos["action_mask"] = each(rolled_actions, infos["action_mask"], seen)
        assert_same(ours.step(shown), (each(rolled, seen), *results, infos))
        ours = pickle.loads(pickle.dumps(ours))
    assert ours.encoding == {"features": "jumps", "frame": "ball"}


def test_pettingzoo():
    game = pb.envs.pettingzoo.env(start="7x5 b2 men c5 b3", frame="ball")
    game.reset()
    for agent, side in (("player_0", "red"), ("player_1", "blue")):
        plain = pb.Position.parse(f"7x5 {side} b2 men c5 b3").observation()
        assert_same(game.observe(agent)["observation"], rolled(plain))
    game.step(18)
    assert game.position.men == ("c2", "b3", "c5")


def unrolled(batch):
    """What a function would be shown in the mover's frame, once it has checked the ball's."""
    plain = Batch(batch.positions)
    assert_same(batch.observations, each(rolled, plain.observations))
    assert_same(batch.action_masks, each(rolled_actions, plain.action_masks, plain.observations))
    return plain


def act(batch):
    plain = unrolled(batch)
    return each(rolled_action, Net().act(plain), plain.observations)


def evaluate(batch):
    plain = unrolled(batch)
    logits, values = Net().evaluate(plain)
    return each(rolled_actions, logits, plain.observations), values


@pytest.mark.parametrize(
    ("ours", "plain"),
    [
        (Policy(act, frame="ball"), Policy(Net().act)),
        (Mcts(evaluate, simulations=24, frame="ball"), Mcts(Net().evaluate, simulations=24)),
        (pb.players.parse("mcts:simulations=8,frame=ball"), Mcts(simulations=8)),
    ],
)
def test_the_frame_changes_no_game_and_no_stored_policy(ours, plain):
    options = {"games": 3, "rules": "9x7", "opening": 12, "max_turns": 12}
    one, other = (pb.selfplay(player=player, **options).table() for player in (ours, plain))
    assert one.drop(["red", "blue"]) == other.drop(["red", "blue"])
    assert pickle.loads(pickle.dumps(ours)).frame == "ball"


def test_a_folder_goes_on_only_in_its_frame(tmp_path):
    def play(games, frame):
        player = Policy(last_legal, frame=frame, name="mine", version="1")
        return pb.selfplay(tmp_path / "games", games=games, player=player, rules="9x7", max_turns=9)

    assert (len(play(2, "ball")), len(play(4, "ball"))) == (2, 4)
    with pytest.raises(ValueError, match="frame=ball"):
        play(6, "mover")


@pytest.mark.parametrize(("ours", "plain"), [(evaluate, Net().evaluate), (None, None)])
def test_search_results_and_their_picture(ours, plain):
    many = pb.Positions([position for position in varied("9x7") if not position.winner][:30])
    ours, plain = Mcts(ours, simulations=40, frame="ball"), Mcts(plain, simulations=40)
    found, expected, seen = ours.search(many), plain.search(many), many.observations()
    assert_same(found.actions, each(rolled_action, expected.actions, seen))
    for name in ("policy", "visits", "action_values"):
        assert_same(getattr(found, name), each(rolled_actions, getattr(expected, name), seen))
    assert found.lines == expected.lines
    assert len({pb.display.analysis("9x7 blue b3", player).svg for player in (ours, plain)}) == 1


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rules", ["9x7", "8x6", "9x1"])
def test_batches(rules, mirror):
    data = pb.selfplay(games=6, red="mcts:simulations=8", blue="level:6", rules=rules, opening=3)
    options = {"mirror": mirror, "shuffle": True, "features": "jumps"}
    both = data.batches(16, frame="ball", **options), data.batches(16, **options)
    for ours, plain in zip(*both, strict=True):
        seen = plain.observations
        assert_same(ours.observations, each(rolled, seen))
        assert_same(ours.action_masks, each(rolled_actions, plain.action_masks, seen))
        assert_same(ours.policy, each(rolled_actions, plain.policy, seen))
        assert_same(ours.actions, each(rolled_action, plain.actions, seen))
        assert ours.positions == plain.positions


def test_heat_maps():
    position = pb.Position.parse("8x6 blue b3 men b2 c4")
    heat = np.random.default_rng(0).random(57)
    shown = rolled_actions(heat, position.observation())
    for ours, plain in ((shown, heat), (shown[:48].reshape(8, 6), heat[:48].reshape(8, 6))):
        picture = pb.display.board(position, heat=ours, frame="ball")
        assert picture.svg == pb.display.board(position, heat=plain).svg


@pytest.mark.parametrize(
    "call",
    [
        lambda bad: pb.Position().observation(frame=bad),
        lambda bad: pb.Position().action_mask(frame=bad),
        lambda bad: pb.Position().step(0, frame=bad),
        lambda bad: pb.Position().actions("a1", frame=bad),
        lambda bad: pb.Position().afterstates(max_jumps=1, frame=bad),
        lambda bad: pb.Positions(["h10"]).observations(frame=bad),
        lambda bad: pb.Positions(["h10"]).action_masks(frame=bad),
        lambda bad: pb.Positions(["h10"]).step([0], frame=bad),
        lambda bad: Batch(["h10"], frame=bad),
        lambda bad: gym.make(ID, frame=bad),
        lambda bad: pb.envs.pettingzoo.env(frame=bad),
        lambda bad: Policy(last_legal, frame=bad),
        lambda bad: Mcts(flat, frame=bad),
        lambda bad: pb.selfplay(games=1).batches(1, frame=bad),
        lambda bad: pb.display.board("h10", frame=bad),
    ],
)
def test_other_frames_are_refused(call):
    with pytest.raises(ValueError, match="frame must be 'mover' or 'ball', not 'Ball'"):
        call("Ball")
    with pytest.raises(TypeError, match="frame must be 'mover' or 'ball', not NoneType"):
        call(None)
