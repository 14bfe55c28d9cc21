"""The learned engine's search."""

import itertools
import random
import sys
import time

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_ctrl_c_stops, cases, crowded, megabytes_taken, position_of
from phutball import _native, players, tactics
from phutball._cli.imported import read_players
from phutball._play.session import Session
from phutball._support import networks
from phutball.players import Engine
from phutball.players.kinds import traits
from reference import flipped, random_position, random_rules, random_walk

QUIET = pb.Position(men=["h11", "g9", "k13"])


def calibrated(score, rules, nodes):
    terms = _native.Network.calibration_terms(rules, nodes, score)
    coefficients = np.frombuffer(networks.shipped().file, "<f4")[-1 - len(terms) : -1]
    return score * np.exp(coefficients @ terms)


@pytest.mark.parametrize("rest", ["x1", "x25", "x1,must-continue", "x25,must-continue"])
@pytest.mark.parametrize("nodes", [1, 2000, 10**9])
def test_the_shipped_calibration_keeps_the_order_of_scores(rest, nodes):
    for rules in (pb.Rules.parse(f"{rows}{rest}") for rows in range(3, 26)):
        scores = [calibrated(each, rules, nodes) for each in np.geomspace(0.01, 100)]
        assert (np.diff(scores) > 0).all(), rules


def assert_borne_out(position, found):
    """The line is legal, and ends as the score says: in that win, or in a position worth that."""
    end = position
    for move in found.line:
        end = end.play(move)
    turns = _native.turns_to_end(found.score)
    assert found.move == found.line[0]
    if turns is None:
        assert (end.winner, found.proved) == (None, False)
        assert -1 <= found.value <= 1
        assert np.sign(found.value) == np.sign(found.score)
        if found.depth and found.score:  # A repetition scores 0.
            sign = 1 if end.turn == position.turn else -1
            guess = sign * networks.shipped().core.instinct(end)[0]
            low, high = (calibrated(guess + most, end.rules, found.nodes) for most in (-0.76, 0.76))
            assert low <= found.score <= high  # The search corrects a guess by no more than that.
    else:
        assert (len(found.line), end.winner == position.turn) == (turns, found.score > 0)
        assert (end.winner is not None, found.value) == (True, np.sign(found.score))


@pytest.mark.parametrize("seed", range(300))
def test_it_agrees_with_the_exact_solver_on_any_board(seed):
    rng = random.Random(seed)
    engine = Engine(nodes=rng.choice([1, 30, 3000]))
    for position in random_walk(rng, random_position(rng, random_rules(rng, 8), 0.2), 8):
        if position.winner:
            break
        found = engine.analyse(position, top=rng.choice([1, 1, 4]), seed=seed)
        for each in (found, *found.alternatives):
            assert_borne_out(position, each)
        after = position.play(found.move)
        if tactics.winning_jump(position):
            assert (after.winner, found.score, found.proved) == (position.turn, 999, True)
        elif tactics.defences(position):
            assert not after.winner
            assert not tactics.winning_jump(after)
            assert found.proved or found.score not in (997, 998)
            assert not (found.score in (997, 998) and tactics.defences(after))
        else:
            must_score = all(position.play(move).winner for move in position.moves())
            assert (found.score, found.proved) == (-999 if must_score else -998, True)


@pytest.mark.parametrize("rules", ["19x15", "11x9,must-continue"])
def test_every_line_of_a_game_bears_its_score_out(rules):
    games = pb.selfplay(games=3, player="engine:nodes=300", rules=rules, opening=4, max_turns=150)
    positions = [position for game in games for position in game.positions[-30:-1]]
    analyses = [Engine(nodes=5000).analyse(position, top=2) for position in positions]
    for position, found in zip(positions, analyses, strict=True):
        for each in (found, *found.alternatives):
            assert_borne_out(position, each)
    assert any(900 < abs(found.score) < 995 for found in analyses)


def test_it_solves_puzzles():
    for puzzle in tactics.puzzles("force", count=15, hops=2):
        found = Engine().analyse(puzzle.position)
        assert (found.score, found.proved) == (997, True)
    for case in cases("wins.jsonl")[:15]:
        assert Engine(nodes=1).analyse(position_of(case)).score == 999


@pytest.mark.parametrize("rules", ["19x15", "19x15,must-continue"])
def test_it_overlooks_nothing_on_crowded_boards(rules):
    rng, defended = random.Random(0), 0
    for _ in range(150):
        position = random_position(rng, pb.Rules.parse(rules), 0.3)
        if position.winner:
            continue
        after = position.play(Engine(nodes=300).choose(position))
        if tactics.winning_jump(position):
            assert after.winner == position.turn
        elif after.winner or tactics.winning_jump(after):
            assert not tactics.defences(position)
        else:
            defended += 1
    assert defended > 30


def test_it_sees_the_loss_that_the_classic_engine_does_not():
    position = pb.Position.parse(
        "ball f5 men p2 p3 o5 m6 l7 j8 k8 m8 n9 o9 p9 j10 n10 o10 g11 l11 b12 e12 c13 k13 d14 g14 "
        "j14 e15 j15 k15 g16 h16 k17 j18 k18"
    )
    assert tactics.winning_jump(position.play(players.AlphaBeta().choose(position)))
    for nodes in (1, 100, 20_000):
        assert not tactics.winning_jump(position.play(Engine(nodes=nodes).choose(position)))


def test_a_guess_is_searched_on_and_is_not_called_proved():
    found = Engine(nodes=600_000).analyse("11x11")
    assert (found.score > 900, found.proved, found.nodes) == (True, False, 600_000)
    position = pb.Position.parse("red ball d6 men d4 j6 j13 n14")
    assert_borne_out(position, Engine(nodes=300_000).analyse(position))


def test_what_it_calls_proved_is_won_or_lost_in_that_time():
    games = pb.selfplay(games=12, player="engine:nodes=50,noise=0.2", rules="9x5", opening=3)
    scores = set()
    for position in (position for game in games for position in game.positions[:-1]):
        best = Engine(nodes=3000).analyse(position, top=3)
        assert best.nodes <= 3000
        for found in (each for each in (best, *best.alternatives) if each.proved):
            after, turns = position.play(found.move), len(found.line) // 2
            if 0 < turns <= 4:
                replies = [after] if found.score < 0 else map(after.play, after.moves())
                assert all(p.winner or tactics.forced_win(p, turns=turns) for p in replies)
                scores.add(found.score)
    assert scores >= {997, 995, 993, 991, -998, -996, -994, -992}
    assert Engine().analyse("9x9").proved


@pytest.mark.parametrize("top", [1, 3])
def test_a_limit_that_is_not_reached_changes_nothing(top):
    for position in pb.selfplay(games=1, player="level:13", opening=4)[0].positions[:40:4]:
        by_depth = Engine(depth=6).analyse(position, top=top)
        for more in ({"nodes": by_depth.nodes}, {"nodes": 10**12}, {"seconds": 1000}):
            assert Engine(depth=6, **more).analyse(position, top=top) == by_depth
        by_nodes = Engine(nodes=2000).analyse(position, top=top)
        assert Engine(nodes=2000, depth=60, seconds=1000).analyse(position, top=top) == by_nodes


def test_budgets_are_kept_and_reproducible():
    first = Engine(nodes=3000).analyse(QUIET)
    Engine(nodes=200_000).analyse(QUIET)
    Engine(nodes=3000).analyse(pb.Position(men=QUIET.men, rules="19x15,must-continue"))
    assert Engine(nodes=3000).analyse(QUIET) == first
    assert (first.nodes, Engine().analyse(QUIET).nodes) == (3000, 20_000)
    assert (Engine(depth=4).analyse(QUIET).depth, Engine(nodes=3000).choose(QUIET)) == (
        4,
        first.move,
    )
    one, three = (
        pb.selfplay(games=20, player="engine:nodes=100", max_turns=60, threads=n).table()
        for n in (1, 3)
    )
    assert one == three
    assert len(set(map(tuple, one["actions"].to_pylist()))) > 10


def test_both_colours_are_judged_alike():
    for position in pb.selfplay(games=1, player="level:13", opening=4)[0].positions[:30]:
        own, other = (Engine(depth=2).analyse(p).score for p in (position, flipped(position)))
        assert own == pytest.approx(other, abs=0.05)  # Their keys share other slots of the table.


def test_the_top_moves_differ_and_are_in_order():
    found = Engine().analyse(QUIET, top=5)
    best = [found, *found.alternatives]
    assert len({QUIET.play(each.move) for each in best}) == 5
    assert [each.score for each in best] == sorted((each.score for each in best), reverse=True)
    assert all(isinstance(each, players.Analysis) for each in best)
    assert Engine().analyse(QUIET).alternatives == ()
    everything = Engine(depth=2).analyse("3x3 ball b2", top=100)
    assert len(everything.alternatives) == 7
    winning = Engine(nodes=1000).analyse("ball h17 men h18", top=2)
    assert (winning.score, winning.alternatives[0].score < 999) == (999, True)


def been_through(game, position):
    game._positions.insert(0, position)
    game._copies.clear()


def test_it_does_not_go_back_to_a_position_of_a_game_that_it_leads():
    position = pb.Position.parse("red ball h11 men h12 j14")
    engine = Engine(nodes=2000)
    favourite = engine.analyse(position)
    assert 0 < favourite.score < 900
    assert (
        traits(engine).core().choose(position, 0, [position.play(favourite.move)]) != favourite.move
    )
    session = Session(pb.Game(position), None, "red", 0)
    been_through(session.game, position.play(session.hint(position)))
    assert position.play(session.hint(position)) != session.game.positions[0]


def test_an_engine_from_a_file_is_told_of_the_game_too(tmp_path):
    (tmp_path / "bots.py").write_text("from phutball import players\nmine = players.Engine()")
    (mine,) = read_players([f"{tmp_path / 'bots.py'}:mine"])
    position = pb.Position.parse("red ball h11 men h12 j14")
    session = Session(pb.Game(position), mine, "blue", 0)
    been_through(session.game, position.play(mine.choose(position)))
    session.reply()
    assert session.game.position != session.game.positions[0]


@pytest.mark.parametrize("rules", ["19x15", "25x25", "19x15,must-continue", "13x11"])
def test_it_beats_the_classic_engine_with_a_quarter_of_the_nodes(rules):
    result = pb.match("engine:nodes=500", "alphabeta:nodes=2000", games=20, rules=rules)
    assert (result.wins >= 15, result.truncated <= 1) == (True, True)


def test_threads_share_a_search():
    for position in pb.selfplay(games=1, player="level:13", opening=4)[0].positions[:-1:5]:
        found = Engine(nodes=30_000, threads=3).analyse(position, top=2)
        assert found.nodes <= 30_000
        for each in (found, *found.alternatives):
            assert_borne_out(position, each)
    assert Engine(nodes=30_000, threads=3).analyse(QUIET).nodes > 20_000
    assert Engine(depth=9, threads=2).analyse(QUIET).depth == 9
    games = pb.selfplay(games=4, player="engine:nodes=5000,threads=2", max_turns=6, threads=2)
    assert games.table()["turns"].to_pylist() == [6] * 4


@pytest.mark.parametrize("rules", ["25x25", "25x25,must-continue", "25x3"])
@pytest.mark.parametrize("threads", [1, 2])
def test_it_keeps_to_its_time_on_any_board_and_in_mid_jump(rules, threads):
    rng, began, count = random.Random(1), time.monotonic(), 0
    for density in (0.1, 0.3, 0.4, 0.6, 1):
        for position in random_walk(rng, random_position(rng, pb.Rules.parse(rules), density), 3):
            if not position.winner:
                found = Engine(seconds=0.01, threads=threads).analyse(position)
                assert_borne_out(position, found)
                count += 1
    assert time.monotonic() - began < 5 + 0.01 * count  # This finds a hang, and times nothing.


def test_it_answers_in_mid_jump():
    assert str(Engine().choose("jumping ball h19 men h18")) == "stop"
    assert str(Engine().choose("jumping ball h17 men h18")) == "h17-h19"
    assert not crowded().play(Engine().choose(crowded())).is_jumping


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_it(threads):
    assert_ctrl_c_stops("", f"pb.players.Engine(seconds=600, threads={threads}).analyse('h10')")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_long_search_stays_in_its_memory():
    assert 30 < megabytes_taken("pb.players.Engine(nodes=4_000_000).analyse('h10')") < 90


def test_self_play_stores_values_and_policies():
    data = pb.selfplay(games=6, player="engine:nodes=500,noise=0.1", rules="13x11", opening=3)
    (batch,) = pb.Dataset.from_games(data.table()).batches(10_000)  # That checks every policy.
    searched = ~np.isnan(batch.search_values)
    assert 0.8 < searched.mean() < 0.97
    assert (batch.policy.argmax(axis=1) == batch.actions).all()
    assert batch.policy.sum(axis=1) == pytest.approx(1)
    spread = np.count_nonzero(batch.policy, axis=1) > 1
    assert (spread[searched].mean() > 0.2, spread[~searched].any()) == (True, False)
    late = searched & (batch.turns_left < 4)
    assert (batch.search_values[late] * batch.values[late] > 0).mean() > 0.8


def test_it_is_an_opponent():
    envs = gym.make_vec(ID, 8, rules="9x7", opponent="engine:nodes=100", plays="either")
    envs.reset(seed=0)
    rewards = [reward for _ in range(30) for reward in envs.step(envs.sample_actions())[1]]
    assert (rewards.count(1), rewards.count(-1) > 8) == (0, True)


def test_a_row_is_worth_about_a_row():
    scores = [Engine(nodes=3000).analyse(f"h{row}").score for row in range(7, 14)]
    assert all(lower < higher for lower, higher in itertools.pairwise(scores[::2]))
    assert 0.5 < np.polyfit(range(7, 14), scores, 1)[0] < 2


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"nodes": 0}, ValueError, "nodes must be"),
        ({"depth": 61}, ValueError, "depth must be from 1 to 60"),
        ({"seconds": float("nan")}, ValueError, "seconds must be"),
        ({"threads": 0}, ValueError, "threads must be from 1 to 256"),
        ({"threads": 1.5}, TypeError, "threads must be"),
        ({"noise": 2}, ValueError, "noise must be"),
        ({"network": 3}, TypeError, "network must be the path of a file"),
    ],
)
def test_bad_options(options, error, words):
    with pytest.raises(error, match=words):
        Engine(**options)


def test_bad_requests():
    with pytest.raises(ValueError, match="top must be from 1 to 1000"):
        Engine().analyse("h10", top=0)
    with pytest.raises(ValueError, match="the game is over"):
        Engine().analyse("h19")
