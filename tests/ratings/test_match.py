import dataclasses
import json
import math
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import phutball as pb
import pytest
import simulated
from helpers import assert_ctrl_c_stops, cli, files_in, first_jump, last_legal
from phutball import players
from phutball._ratings.elo import expected_score
from phutball._ratings.sprt import Sprt
from phutball.datasets.dataset import games_of

pytestmark = pytest.mark.filterwarnings("error")

CLOSE = {"new": "greedy:noise=0.03", "old": "greedy:noise=0.06", "rules": "9x7", "sprt": (0, 30)}


def figures(result):
    return {**vars(result), "data": result.data.table()}


@pytest.mark.parametrize("openings", simulated.OPENINGS)
def test_intervals_cover_the_true_difference(openings):
    assert 0.93 <= simulated.match_coverage(100, openings) <= 0.97


@pytest.mark.parametrize("openings", ["even", "lopsided"])
def test_the_sequential_test_is_seldom_wrong_and_ends_soon(openings):
    assert 0.02 < simulated.sequential_tests(0, (0, 30), openings, runs=500)[0] <= 0.07
    assert 0.93 <= simulated.sequential_tests(30, (0, 30), openings, runs=500)[0] < 0.98
    assert simulated.sequential_tests(200, (0, 30), openings, runs=100)[1] <= 200


def test_the_ratio_of_a_shut_out_is_that_of_a_coin():
    test = Sprt((0, 30))
    test.add(np.tile([1.0, 0.0], 100), np.arange(200))
    each = math.log(expected_score(30) / 0.5)
    pairs = math.ceil(math.log(19) / each)
    assert (test.verdict, test.games, test.llr) == (
        "better",
        2 * pairs,
        pytest.approx(pairs * each),
    )


def test_a_match_is_a_tournament_of_two_with_half_points():
    options = {"games": 300, "rules": "9x7", "max_turns": 14, "seed": 3}
    result = pb.match("greedy", "level:8", **options)
    rows = result.data.table().to_pylist()
    assert rows == pb.tournament(["greedy", "level:8"], **options).data.table().to_pylist()
    points = np.array([0.5 if not g["winner"] else g[g["winner"]] == "greedy" for g in rows])
    counts = [np.count_nonzero(points == value) for value in (1, 0, 0.5)]
    assert [result.wins, result.losses, result.truncated] == counts
    assert min(counts) > 10
    sums = points.reshape(-1, 2).sum(axis=1)
    assert list(result.pairs) == [np.count_nonzero(sums == half / 2) for half in range(5)]
    assert expected_score(result.elo) == pytest.approx(points.mean(), abs=1e-3)
    error = 1.96 * sums.std() / 2 / math.sqrt(len(sums))
    assert expected_score(result.high) - expected_score(result.low) == pytest.approx(
        2 * error, rel=0.03
    )
    assert f"{counts[2]} truncated for half a point" in str(result)
    assert (result.verdict, result.notes, result.llr) == ("better", (), None)
    assert pb.match("level:8", "greedy", **options).verdict == "not better"
    assert figures(pickle.loads(pickle.dumps(result))) == figures(result)
    assert pb.ratings(result)[0].wins == result.wins


def test_the_verdict_depends_on_the_seed_alone(shard_by):
    shard_by(games=51)
    alone = pb.match(**CLOSE, threads=1)
    assert alone.verdict is not None
    assert 100 < len(alone.data) == 2 * sum(alone.pairs)
    assert figures(pb.match(**CLOSE, threads=3)) == figures(alone)
    with ThreadPoolExecutor(3) as executor:
        assert figures(pb.match(**CLOSE, executor=executor)) == figures(alone)
    assert figures(pb.match(**CLOSE, seed=1)) != figures(alone)
    capped = pb.match(**CLOSE, games=len(alone.data) - 2)
    assert (capped.verdict, len(capped.data)) == (None, len(alone.data) - 2)
    assert abs(capped.llr) < math.log(19) <= abs(alone.llr)


class Counted:
    """A player of whole turns that can be made to fail."""

    def __init__(self, fail_after=math.inf):
        self.calls, self.fail_after = 0, fail_after

    def __call__(self, position):
        self.calls += 1
        if self.calls > self.fail_after:
            raise KeyboardInterrupt
        if self.calls % 1000 == 0:
            time.sleep(0.06)  # Long enough that the finished games are looked at.
        return players.Greedy().choose(position)

    def match(self, **options):
        player = players.Function(self, name="counted")
        return pb.match(player, "greedy", **{"rules": "9x7", "sprt": (0, 10), **options})


@pytest.mark.parametrize("seconds", [0, 30])
def test_a_stored_match_resumes(tmp_path, shard_by, seconds):
    shard_by(checkpoint_seconds=seconds)
    expected, part = Counted().match(), Counted()
    part.match(games=len(expected.data) // 4 * 2)
    with pytest.raises(KeyboardInterrupt):
        Counted(part.calls).match(out=tmp_path)
    assert (len(list(tmp_path.glob("*.parquet"))) > 1) == (seconds == 0)
    assert 0 < len(pb.Dataset(tmp_path)) < len(expected.data)
    assert figures(Counted().match(out=tmp_path)) == figures(expected)
    assert pb.Dataset(tmp_path).table() == expected.data.table()
    again = Counted().match(out=tmp_path)
    assert (figures(again), games_of(again.data).played) == (figures(expected), 0)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_match_goes_on_from_any_shards_of_its_job(tmp_path, shard_by, workers):
    shard_by(games=33)
    expected, fixed = pb.match(**CLOSE), CLOSE | {"sprt": None}
    pb.match(**fixed, games=len(expected.data) + 200, out=tmp_path)
    for shard in sorted(tmp_path.glob("*.parquet"))[1::2]:
        shard.unlink()
    with ThreadPoolExecutor(2) as executor:
        resumed = pb.match(**CLOSE, out=tmp_path, executor=executor if workers else None)
    assert figures(resumed) == figures(expected)
    more = pb.match(**fixed, games=len(expected.data) + 200, out=tmp_path)
    assert more.data[: len(expected.data)].table() == expected.data.table()
    assert figures(pb.match(**fixed, games=10, out=tmp_path)) == figures(
        pb.match(**fixed, games=10)
    )


@pytest.mark.parametrize("workers", [0, 1])
def test_batched_players_get_full_batches(workers):
    def batches(**options):
        sizes = []
        policy = players.Policy(lambda batch: sizes.append(len(batch)) or last_legal(batch))
        with ThreadPoolExecutor(1) as executor:
            where = {"executor": executor if workers else None, "in_flight": 1}
            pb.match(policy, "level:3", rules="9x7", batch_size=256, **where, **options)
        return sizes

    tested, fixed = batches(sprt=(0, 30)), batches(games=4096)
    assert max(tested) == 256
    assert np.mean(tested) > 0.8 * np.mean(fixed)


def test_the_bar_shows_the_ratio(capsys):
    result = pb.match(**CLOSE, progress=True)
    last = capsys.readouterr().err.split("\r")[-1]
    assert last.startswith("not better |")
    assert f"| better  LLR {result.llr:+.2f} of 2.94, {len(result.data):,} games" in last


def test_ctrl_c_stops_a_test():
    assert_ctrl_c_stops("pb.match", "pb.match('level:15', 'level:15', sprt=(0, 1))")


@pytest.mark.parametrize("sprt", [None, (0, 30)])
def test_a_shut_out_is_a_bound(sprt):
    won, lost = pb.match("greedy", "random", sprt=sprt), pb.match("random", "greedy", sprt=sprt)
    assert (won.verdict, lost.verdict) == ("better", "not better")
    assert 500 < won.low < won.elo < won.high < math.inf
    assert f"at least +{won.low:.0f} Elo" in str(won)
    assert f"at most {lost.high:.0f} Elo" in str(lost)
    assert (
        won.notes
        == lost.notes
        == ("greedy lost no game to random, so that gap has only a lower bound.",)
    )


FIXED = players.Function(first_jump, name="fixed")
STEADY = players.Function(lambda position: players.Greedy().choose(position), name="steady")


@pytest.mark.parametrize("sprt", [None, (0, 30)])
@pytest.mark.parametrize(
    ("new", "old", "options", "why", "verdicts"),
    [
        ("greedy", "level:10", {}, "the same player", [None, "not better"]),
        (
            STEADY,
            dataclasses.replace(STEADY, name="twin"),
            {},
            "may be one player",
            [None, "not better"],
        ),
        ("greedy", "random", {"max_turns": 1, "rules": "19x15"}, "Raise max_turns", [None]),
        (STEADY, FIXED, {"opening": 0}, "repeat one game with each colour", [None]),
        (
            STEADY,
            FIXED,
            {"opening": 0, "start": ["9x7 d5", "9x7 c5"]},
            "are repeats",
            [None, "better"],
        ),
    ],
)
def test_games_that_show_little_say_so(new, old, options, why, verdicts, sprt):
    with pytest.warns(UserWarning, match=why):
        result = pb.match(new, old, sprt=sprt, **{"rules": "9x7", **options})
    assert why in result.notes[0]
    assert why in str(result)
    assert result.verdict in verdicts
    assert -math.inf < result.low < result.elo < result.high < math.inf
    assert result.low < 0 or "better" in verdicts


@pytest.mark.parametrize("sprt", [None, (0, 30)])
def test_repeats_add_no_certainty(sprt):
    with pytest.warns(UserWarning, match="repeat"):
        result = pb.match("engine:nodes=400", "engine:nodes=2", rules="9x7", opening=0, sprt=sprt)
    assert (result.verdict, result.low < -100, result.high > 100) == (None, True, True)
    options = {"start": [game.positions[4] for game in pb.selfplay(games=20, opening=9)]}
    once = pb.match(STEADY, FIXED, games=40, **options)
    with pytest.warns(UserWarning, match="are repeats"):
        often = pb.match(STEADY, FIXED, games=400, **options)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_given_starts_are_played_as_they_are_each_in_turn_with_both_colours():
    puzzles = pb.tactics.puzzles("win", count=100, rules="9x7")
    result = pb.match("level:9", "level:8", start=puzzles, games=200)
    seats = [(game.positions[0], game.tags["Red"]) for game in result.data]
    assert seats == [(p.position, name) for p in puzzles for name in ("level:9", "level:8")]
    field = pb.tournament(["level:3", "level:4", "level:5"], start=puzzles[:5], games=10).data
    assert len({(game.positions[0], game.tags["Red"], game.tags["Blue"]) for game in field}) == 30


@pytest.mark.parametrize(
    ("options", "error", "why"),
    [
        ({"sprt": (30, 30)}, ValueError, "elo0 must be less than its elo1"),
        ({"sprt": (30, 0)}, ValueError, "elo0 must be less than its elo1"),
        ({"sprt": (0, math.inf)}, ValueError, "elo1 must be from"),
        ({"sprt": (math.nan, 1)}, ValueError, "elo0 must be from"),
        ({"sprt": ("0", "30")}, TypeError, "needs a number"),
        ({"sprt": True}, TypeError, "must be a pair"),
        ({"games": 3}, ValueError, "even"),
        ({"games": 0, "sprt": (0, 30)}, ValueError, "games"),
        ({"threads": 0, "sprt": (0, 30)}, ValueError, "threads"),
    ],
)
def test_bad_input_changes_nothing(tmp_path, options, error, why):
    with pytest.raises(error, match=why):
        pb.match("greedy", "random", out=tmp_path / "games", **options)
    assert not list(files_in(tmp_path))


def test_the_command_line():
    result = pb.match("greedy", "level:9", sprt=(-5, 30))
    arguments = "match", "greedy", "level:9", "--sprt", "-5, 30"
    assert cli(*arguments).stdout == f"{result}\n"
    printed = json.loads(cli(*arguments, "--json").stdout)
    assert (printed["elo"], printed["verdict"], printed["games"]) == (
        result.elo,
        "better",
        len(result.data),
    )
    assert "two numbers" in cli(*arguments[:-1], "30").stderr
    assert "less than" in cli(*arguments[:-1], "30,0").stderr
