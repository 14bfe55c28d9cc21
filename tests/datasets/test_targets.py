"""Search values, games and turns left in batches; and the table of moves."""

import duckdb
import numpy as np
import phutball as pb
import pytest
from helpers import assert_same, files_in, flat, rewrite, rows_of
from phutball.players import AlphaBeta, Mcts

STARTS = ["9x7", "9x7 blue jumping d5 men d6 c4", "9x7 d7 men c8 b9 e7"]


@pytest.fixture(scope="module")
def data():
    field = ["alphabeta:depth=2", Mcts(flat, simulations=4), "random"]
    return pb.tournament(field, games=40, start=STARTS, opening=0, max_turns=25).data


def test_each_row_knows_its_game_position_and_turns_left(data):
    rows = iter(rows_of(data.batches(100)))
    for index, game in enumerate(data):
        for turn, (position, move) in enumerate(zip(game.positions, game.moves, strict=False)):
            searches = game.tags[position.turn.capitalize()] != "random"
            for action in position.actions(move):
                row = next(rows)
                assert (row["game"], row["position"]) == (index, position)
                assert row["turns_left"] == len(game.moves) - turn
                assert abs(row["search_value"]) <= 1 if searches else row["search_value"] is None
                position = position.step(action)
    assert next(rows, None) is None


def test_positions_are_mirrored_with_their_rows(data):
    batch = next(data.batches(500, shuffle=True, mirror=True, features="jumps"))
    assert_same(batch.positions.observations(features="jumps"), batch.observations)
    dtypes = batch.search_values.dtype, batch.games.dtype, batch.turns_left.dtype
    assert dtypes == (np.float32, np.int64, np.int64)


@pytest.mark.parametrize("player", ["alphabeta:depth=3", "mcts:simulations=32"])
@pytest.mark.parametrize(
    ("start", "values"),
    [
        ("9x1 red a5 men a6 a8", [1, 1]),
        ("9x1 blue a5 men a4 a2", [1, 1]),
        ("3x1,must-continue blue jumping a2 men a3", [-1]),
        ("3x1,must-continue red jumping a2 men a1", [-1]),
    ],
)
def test_a_value_is_for_the_side_to_move(player, start, values):
    (batch,) = pb.selfplay(games=1, player=player, start=start).batches(99)
    assert batch.search_values.tolist() == batch.values.tolist() == values


def test_the_engines_value_is_its_score_squashed():
    engine, start = AlphaBeta(depth=1), "blue h7 men h6"
    score = engine.analyse(start).score
    (batch,) = pb.selfplay(games=1, player=engine, start=start, max_turns=1).batches(9)
    assert 1 < score < 99
    assert batch.search_values[0] == pytest.approx(score / np.hypot(score, 19 / 4))


def test_values_foretell_results_and_noise_has_none():
    data = pb.selfplay(games=200, player="level:12", rules="11x9", opening=4)
    (batch,) = data.batches(10**6)
    searched = ~np.isnan(batch.search_values)
    assert 0.03 < 1 - searched.mean() < 0.1
    assert np.corrcoef(batch.search_values[searched], batch.values[searched])[0, 1] > 0.3
    assert pb.selfplay(games=9).table()["search_values"].null_count == 9


def test_moves_are_those_of_the_games(data):
    values = {}
    for row in rows_of(data.batches(100)):
        values.setdefault((row["game"], row["turns_left"]), row["search_value"])
    expected = [
        {
            "game": index,
            "turn": turn + 1,
            "side": game.positions[turn].turn,
            "move": str(move),
            "ball": game.positions[turn + 1].ball,
            "search_value": values[index, len(game.moves) - turn],
        }
        for index, game in enumerate(data)
        for turn, move in enumerate(game.moves)
    ]
    moves = data.moves()
    moves.validate(full=True)
    assert moves.to_pylist() == expected
    assert any(row["move"] == "stop" for row in expected)
    assert any(row["ball"][1:] == "0" for row in expected)
    query = "select avg(search_value) from moves where turn = 1 group by side"
    assert [-1 < mean < 1 for (mean,) in duckdb.sql(query).fetchall()] == [True, True]


def test_two_digit_rows():
    data = pb.selfplay(games=20, rules="25x25")
    assert data.moves()["move"].to_pylist() == [str(move) for game in data for move in game.moves]


@pytest.mark.parametrize(
    ("column", "value", "why"),
    [("search_values", [0.5], "search values do not fit"), ("turns", 3, "turns, not 3")],
)
def test_a_faulty_column_names_its_game(tmp_path, column, value, why):
    pb.selfplay(tmp_path, games=3)
    rewrite(next(files_in(tmp_path)), column, 2, value)
    for read in (pb.Dataset.moves, lambda data: list(data.batches(9))):
        with pytest.raises(ValueError, match=f"game 2 does not replay: .*{why}"):
            read(pb.Dataset(tmp_path)[1:])
