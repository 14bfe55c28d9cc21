import pickle
import random

import phutball as pb
import pytest
from helpers import crowded
from phutball import players
from reference import State, flipped, random_position, random_rules, random_walk


def share_won(player, other, games, **options):
    won = 0
    for side, (red, blue) in {"red": (player, other), "blue": (other, player)}.items():
        data = pb.selfplay(games=games // 2, red=red, blue=blue, **options)
        won += data.table()["winner"].to_pylist().count(side)
    return won / games


def test_greedy_beats_random():
    assert share_won("greedy", "random", 2000) >= 0.99


def test_greedy_games_differ_and_favour_no_side():
    table = pb.selfplay(games=1000).table()
    assert len(set(map(tuple, table["actions"].to_pylist()))) == 1000
    assert 420 < table["winner"].to_pylist().count("red") < 580


@pytest.mark.parametrize("seed", range(100))
def test_greedy_does_what_the_manual_says(seed):
    rng = random.Random(seed)
    for position in random_walk(rng, random_position(rng, random_rules(rng, 6), 0.25), 4):
        state, move = State.of(position), None
        jumps = [after for _, after in state.jumps()]
        if position.winner or len(jumps) > 256:
            continue

        def height(after, state=state):
            return state.seen(after.ball)[0]

        move = players.Greedy().choose(position, seed=seed)
        after, best = State.of(position.play(move)), max(map(height, jumps), default=-1)
        if best > height(state) or not any(state.placements()):
            assert (move.is_jump, height(after)) == (True, best)
        else:
            assert not move.is_jump
        mirror_move = players.Greedy().choose(flipped(position), seed=seed)
        assert not move.is_jump or flipped(position).play(mirror_move) == flipped(
            position.play(move)
        )


def test_greedy_builds_ahead_of_the_ball():
    placements = {str(players.Greedy().choose("blue h10", seed=seed)) for seed in range(40)}
    assert placements == {"g9", "h9", "j9"}


def test_noise_is_the_share_of_random_turns():
    moves = [str(players.Greedy(noise=0.25).choose("h17 men h18", seed=s)) for s in range(2000)]
    assert 1430 < moves.count("h17-h19") < 1570


@pytest.mark.parametrize("rules", ["25x25", "25x25,must-continue"])
@pytest.mark.parametrize("player", ["random", "greedy"])
def test_players_answer_on_crowded_boards(player, rules):
    position = crowded(rules)
    assert position.play(players.parse(player).choose(position)).turn != position.turn
    with pytest.raises(ValueError, match="the game is over"):
        players.parse(player).choose("h19")


@pytest.mark.parametrize("text", ["random", "greedy", "greedy:noise=0.1", "greedy:noise=1"])
def test_players_go_to_text_and_pickles_and_back(text):
    player = players.parse(f" {text.upper().replace('=', ' = ')} ")
    assert str(player) == text
    assert pickle.loads(pickle.dumps(player)) == player


@pytest.mark.parametrize(
    "text", ["", "gredy", "greedy:nois=1", "greedy:noise", "greedy:noise=2", "greedy:noise=nan"]
)
def test_a_bad_player_text_lists_the_choices(text):
    with pytest.raises(pb.NotationError, match=r"random, greedy \(noise\), alphabeta"):
        players.parse(text)
