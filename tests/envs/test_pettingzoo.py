import pickle
import subprocess
import sys

import pytest
from helpers import assert_same
from pettingzoo.test import api_test, render_test, seed_test
from phutball.envs.pettingzoo import env
from reference import flipped


@pytest.mark.filterwarnings("ignore::UserWarning")  # They advise against dicts, which masks need.
@pytest.mark.parametrize("options", [{}, {"rules": "5x3", "opening": 3, "max_turns": 6}])
def test_pettingzoos_own_tests(options):
    api_test(env(**options), num_cycles=300)
    seed_test(lambda: env(**options))
    render_test(lambda **mode: env(**options, **mode))


@pytest.mark.parametrize(
    ("start", "action", "red"),
    [
        ("red h18 men h19", 285, 1),
        ("blue h18 men h19", 289, 1),
        ("red h2 men h1", 289, -1),
        ("blue h2 men h1", 285, -1),
        ("red", 293, -1),
        ("blue", 293, 1),
    ],
)
def test_goals_own_goals_and_forfeits(start, action, red):
    game, rewards = env(start=start), {}
    game.reset()
    game.step(action)
    for agent in game.agent_iter():
        _, rewards[agent], terminated, _, _ = game.last()
        assert terminated
        game.step(None)
    assert rewards == {"player_0": red, "player_1": -red}


def test_the_jumper_stays_selected_and_each_agent_has_its_own_frame():
    game = env(start="blue h10 men h9 h7")
    game.reset()
    game.step(285)
    game = pickle.loads(pickle.dumps(game))
    assert (game.agent_selection, game.position.is_jumping) == ("player_1", True)
    assert_same(game.observe("player_1")["observation"], flipped(game.position).observation())
    waiting = game.observe("player_0")
    assert (waiting["observation"][1, 7, 7], waiting["action_mask"].any()) == (1, False)
    assert [info["ball_row"] for info in game.infos.values()] == [8, 12]


@pytest.mark.parametrize(
    ("hidden", "call", "extra"),
    [
        ("pettingzoo", "pb.envs.pettingzoo", "pettingzoo"),
        ("anywidget", "pb.display.play()", "notebook"),
        ("stable_baselines3", "pb.envs.sb3", "sb3"),
    ],
)
def test_a_missing_extra_gives_the_install_command(hidden, call, extra):
    code = f"import sys; sys.modules[{hidden!r}] = None; import phutball as pb; {call}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"pip install 'phutball[{extra}]'" in result.stderr
