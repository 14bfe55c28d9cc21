import json
import math
import pickle
import re
import warnings

import numpy as np
import pandas as pd
import phutball as pb
import polars
import pytest
import simulated
from helpers import HERE, cli
from phutball import players
from phutball._ratings import stored
from phutball._ratings.cells import Cells
from phutball._ratings.elo import Fit

pytestmark = pytest.mark.filterwarnings("error")


def play(*entrants, **options):
    field = entrants[0] if isinstance(entrants[0], dict) else entrants
    return pb.tournament(field, **{"games": 40, "rules": "9x7", **options})


def by_name(standings):
    return {row.name: row for row in standings}


@pytest.mark.parametrize(
    ("openings", "anchored"), [("even", True), ("lopsided", False), ("mixed", True)]
)
def test_intervals_cover_the_true_ratings(openings, anchored):
    assert 0.93 <= simulated.ratings_coverage(openings, anchored=anchored) <= 0.97


def test_a_long_chain_does_not_shrink():
    covered, error = simulated.chain_coverage(100, "lopsided", pairs=20, runs=400)
    assert (0.93 <= covered <= 0.97, abs(error) < 60) == (True, True)
    noises = np.linspace(0.99, 0, 41)
    field = [players.Greedy(noise=noise) for noise in noises]
    links = [pb.match(field[n + 1], field[n], seed=n, games=400) for n in range(40)]
    weakest = by_name(pb.ratings(*links))[str(field[0])]
    assert weakest.elo == pytest.approx(-sum(link.elo for link in links))
    assert weakest.low < -2577 < weakest.high


def test_intervals_cover_when_one_player_mostly_has_red():
    assert 0.93 <= simulated.unequal_colours_coverage(100) <= 0.97


def test_the_first_move_is_not_taken_for_strength():
    red, blue = "alphabeta:nodes=900", "alphabeta:nodes=901"
    data = pb.selfplay(games=400, red=red, blue=blue, rules="9x7", opening=4)
    alone = pb.ratings(data)
    assert (alone[0].low < 0, "cannot tell strength from the first move" in str(alone)) == (
        True,
        True,
    )
    # Other games show what Red is worth from that start, but not from another.
    others = {"games": 1000, "rules": "9x7", "opening": 4}
    for start, is_known in (("d5", True), ("d6", False)):
        both = pb.ratings(
            data, pb.match(red, "alphabeta:nodes=800", start=start, **others), anchors={red: 0}
        )
        row = by_name(both)[blue]
        assert (row.low < 0 < row.high, row.high - row.low < 150) == (True, is_known)
        assert ("cannot tell" not in str(both)) == is_known


def test_a_game_counts_once_whatever_it_comes_from(tmp_path):
    result = pb.match("greedy", "level:9")
    copies = [
        pb.Dataset.from_games(result.data.table().slice(0, 150)),
        pb.Dataset.from_games(list(result.data[50:])),
        pb.Dataset.concat([result.data, result.data[::2]]).save(tmp_path / "saved"),
        pb.match("level:10", "level:9"),
        pb.tournament(["greedy", "level:9"], games=100),
    ]
    for copy in copies:
        assert pb.ratings(result, copy) == pb.ratings(result)
    assert sum(row.wins for row in pb.ratings(result, pb.match("greedy", "level:9", seed=1))) == 400


def test_a_match_and_its_ratings_have_one_rule_for_truncated_games():
    result = pb.match("level:13", "level:8", max_turns=16)
    row = pb.ratings(result, anchors={"level:8": 0})[0]
    assert result.truncated > 50
    assert (row.elo, row.low, row.high) == pytest.approx((result.elo, result.low, result.high))


def test_a_clubs_file_on_the_command_line(tmp_path):
    tags = '[Red "Ada"]\n[Blue "Bob"]\n'
    won = [f"{tags}1. h11 {letter}1 {{Blue resigns.}}\n" for letter in "abcdefghjk"]
    file = tmp_path / "club.txt"
    file.write_text("\n".join([*won, f'{tags}[Start "blue ball h3 men h2"]\nh3-h1\n']))
    rows = json.loads(cli("ratings", file, "--json").stdout)["standings"]
    assert [(row["name"], row["wins"], row["truncated"]) for row in rows] == [
        ("Ada", 10, 0),
        ("Bob", 1, 0),
    ]
    pb.tournament({"Bob": "greedy", "level:9": "level:9"}, out=tmp_path / "games")
    arguments = file, tmp_path / "games", "--anchor", "level:9=-234", "--crosstable"
    assert re.search(r"(?s)level:9 +-234 +anchor.*10-1", cli("ratings", *arguments).stdout)
    assert "no file or folder" in cli("ratings", tmp_path / "absent").stderr
    assert "as in level:8=-573" in cli("ratings", file, "--anchor", "Ada").stderr


def test_odds_of_ten_to_one_are_400_elo():
    games = simulated.games_of({(0, 1): np.repeat([[1, 1], [0, 0]], [10_000, 1000], axis=0)})
    assert Fit(Cells.of(games), 2, {1: 0}).rating(0)[0] == pytest.approx(400, abs=0.1)


def test_intervals_use_the_colour_pairs():
    def second(games, seed):
        twins = {"a": "greedy", "b": "greedy"}
        return by_name(pb.tournament(twins, games=games, start="ball h15", seed=seed).standings)[
            "b"
        ]

    rows = [second(200, seed) for seed in range(100)]
    spread = 1.96 * np.std([row.elo for row in rows])
    assert np.mean([(row.high - row.low) / 2 for row in rows]) == pytest.approx(spread, rel=0.15)
    assert spread < 40  # Independent games would give 48.


def test_games_of_one_start_are_paired_too():
    result = pb.tournament(["greedy", "greedy"], games=400, start="ball h15", opening=0)
    assert result.standings[1].high - result.standings[1].low < 55  # And here, 68.


def test_groups_that_never_met_get_a_table_each():
    weak, strong = play("level:1", "level:3"), play("greedy", "level:13")
    with pytest.warns(UserWarning, match="level:13 and greedy; level:3 and level:1"):
        merged = pb.ratings(weak, strong)
    assert merged.groups == [strong.standings, weak.standings]
    assert str(merged).startswith(f"{strong}\n\n{weak}\n\nNo finished game connects")
    assert merged._repr_html_().count("<table") == 2
    assert merged.table()["group"].to_pylist() == [0, 0, 1, 1]
    assert merged.groups[1].crosstable().names == ("level:3", "level:1")
    assert str(pickle.loads(pickle.dumps(merged))) == str(merged)

    joined = pb.ratings(weak, strong, anchors={"level:3": -850, "greedy": 0})
    assert [row.name for row in joined] == ["level:13", "greedy", "level:3", "level:1"]
    assert (len(joined.groups), str(joined).count("anchor")) == (1, 2)


def test_a_built_in_player_is_one_row_under_any_text():
    first, second = play("greedy", "level:7"), play("level:10", "level:12")
    rows = by_name(pb.ratings(second, first))
    assert set(rows) == {"greedy", "level:7", "level:12"}
    assert (rows["greedy"].elo, rows["greedy"].wins + rows["greedy"].losses) == (0, 80)
    assert set(by_name(pb.ratings(first, play(players.Greedy(noise=0.4), "random")))) == {
        "greedy",
        "level:7",
        "random",
    }
    engines = [play(text, "random", games=2) for text in ("alphabeta:nodes=20000", "level:17")]
    assert set(by_name(pb.ratings(*engines))) == {"level:17", "random"}
    imported = pb.Dataset.from_games(list(second.data))
    assert pb.ratings(first, imported) == pb.ratings(first, second)


def test_names_that_a_user_gave_stay_apart():
    named = play({"base": "greedy", "mine": "level:7"})
    assert len(pb.ratings(named, play("greedy", "level:7"))) == 4
    assert len(play("greedy", "level:10").standings) == 2


def test_two_players_under_one_name_are_warned_of():
    first = play({"mine": "level:7", "greedy": "greedy"})
    pb.ratings(first, play({"mine": "greedy:noise=0.4", "random": "random"}))
    with pytest.warns(UserWarning, match=r"'mine'.*greedy:noise=0.4 and greedy:noise=0.25"):
        pb.ratings(first, play({"mine": "level:8", "greedy": "greedy"}))
    rows = by_name(pb.ratings(first, play({"greedy": "random", "mine": "level:7"})))
    assert rows["greedy"].elo < rows["mine"].elo < rows["greedy #2"].elo == 0


def test_a_table_of_two_states_their_difference():
    result = play("level:6", "level:4", games=200)
    best, other = result.standings
    assert best.elo == pytest.approx(-other.elo)
    gap = f"{2 * best.elo:.0f} Elo (95% interval {2 * best.low:.0f} to {2 * best.high:.0f})"
    assert f"level:6 leads level:4 by {gap}" in str(result)
    assert gap in result._repr_html_()


def test_a_shut_out_is_called_a_bound():
    result = pb.tournament(["level:1", "random", "greedy", "level:9"], games=20)
    assert "greedy and level:9 lost no game to level:1 and random" in str(result)
    assert "bound" not in str(play("level:4", "level:5", "level:6"))


@pytest.mark.parametrize(
    "key", ["level:8", " Level:8", "greedy:noise=0.25", players.parse("level:8")]
)
def test_an_anchor_moves_the_scale(key):
    result = play("greedy", "level:8", "level:6")
    usual, moved = by_name(result.standings), by_name(pb.ratings(result, anchors={key: -599}))
    assert (moved["level:8"].elo, moved["level:8"].low, moved["level:8"].high) == (-599,) * 3
    shift = -599 - usual["level:8"].elo
    assert [row.elo for row in moved.values()] == pytest.approx(
        [row.elo + shift for row in usual.values()]
    )
    assert moved["greedy"].low < moved["greedy"].elo < moved["greedy"].high


def test_anchors_far_apart_stay_finite():
    anchors = {"level:4": 10_000, "level:6": -10_000}
    middle = pb.ratings(play("level:4", "level:5", "level:6"), anchors=anchors)[1]
    assert -math.inf < middle.low < middle.elo < middle.high < math.inf


@pytest.mark.parametrize(
    ("anchors", "error", "why"),
    [
        ({"level:3": 0}, ValueError, "'level:3' did not play. The players are 'greedy', 'random'"),
        ({"greedy": 0, "level:10": 5}, ValueError, "two ratings"),
        ({"greedy": math.nan}, ValueError, "from -10,000 to 10,000"),
        ({"greedy": 10**400}, ValueError, "from -10,000 to 10,000"),
        ({"greedy": "0"}, TypeError, "needs a number"),
        ({3: 0}, TypeError, "a player or its name"),
        ("greedy", TypeError, "must be a dict"),
    ],
)
def test_bad_anchors(anchors, error, why):
    with pytest.raises(error, match=why):
        pb.ratings(play("greedy", "random"), anchors=anchors)


def test_bad_sources(monkeypatch):
    result = play("greedy", "random", "level:3")
    with pytest.raises(TypeError, match="each as an argument of its own; not list"):
        pb.ratings([result])
    with pytest.raises(ValueError, match="nothing to rate"):
        pb.ratings()
    monkeypatch.setattr(stored, "_MAX_PLAYERS", 2)
    with pytest.raises(ValueError, match="at most 2 players"):
        pb.ratings(result)


def test_data_frames_and_who_beat_whom():
    result = play("greedy", "level:8", "level:6")
    standings = result.standings
    with warnings.catch_warnings(action="ignore"):
        frames = (
            pd.DataFrame(standings),
            standings.table().to_pandas(),
            polars.from_arrow(standings.table()),
        )
    for frame in frames:
        assert list(frame["elo"]) == [row.elo for row in standings]
    table = standings.crosstable()
    wins = np.zeros((3, 3), int)
    for game in result.data.table().to_pylist():
        loser = "red" if game["winner"] == "blue" else "blue"
        wins[table.names.index(game[game["winner"]]), table.names.index(game[loser])] += 1
    assert table.wins.tolist() == wins.tolist()
    assert str(table).splitlines()[1].split() == [
        "1",
        standings[0].name,
        ".",
        f"{wins[0, 1]}-{wins[1, 0]}",
        f"{wins[0, 2]}-{wins[2, 0]}",
    ]
    with pytest.raises(ValueError, match="Call ratings on their games again"):
        pickle.loads((HERE / "samples" / "pickles-1.pickle").read_bytes())[
            "tournament"
        ].standings.crosstable()


def test_256_players_come_out_in_order():
    noises = np.linspace(0, 0.9, 256)
    field = {f"{noise:.4f}": players.Greedy(noise=noise) for noise in noises}
    rows = pb.tournament(field, games=2, rules="9x7").standings
    assert np.corrcoef([float(row.name) for row in rows], [row.elo for row in rows])[0, 1] < -0.99


def test_intervals_cover_when_ten_games_alone_have_the_other_colour():
    assert 0.93 <= simulated.unequal_colours_coverage(300, runs=300, games=100) <= 0.98
