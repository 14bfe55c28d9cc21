"""Reviews of games."""

import json
import pickle
from xml.etree import ElementTree

import phutball as pb
import pytest
from helpers import assert_ctrl_c_stops, cli, crowded
from phutball import display, tactics
from phutball.reviews import own_comments

QUICK = "engine:nodes=2000"
# Red wins by jumping, but builds Blue's win instead. Blue overlooks it once.
SPOILED = '[Start "9x7 ball d5 men d6 d8 d4"]\n[Red "<b>$x$\\u{1b}"]\nd2 {oh <i>{no}} a5 a6 d3-d1'


@pytest.fixture(scope="module")
def report():
    return pb.review(SPOILED, engine=QUICK)


def test_each_turn_is_judged(report):
    assert [(row.turn, row.side, str(row.move), str(row.best)) for row in report] == [
        (1, "red", "d2", "d5-d7-d9"),
        (2, "blue", "a5", "d5-d3-d1"),
        (3, "red", "a6", "d5-d7-d9"),
        (4, "blue", "d5-d3-d1", "d5-d3-d1"),
    ]
    assert [(row.value, row.loss, row.red_chances) for row in report] == [
        (1, 2, 0),
        (1, 2, 1),
        (1, 2, 0),
        (1, 0, 0),
    ]
    assert (report[0].proved_before, report[0].proved_after) == ("red", "blue")
    assert (report.blunders, report[1].note) == (
        report[:3],
        "Turns a proved win into a proved loss.",
    )
    assert str(report).endswith("Red lost, having been behind since turn 3, a6.")


@pytest.mark.parametrize("seed", range(8))
def test_what_is_called_proved_is_so(seed):
    """The solver's checked proofs agree, and a row's words claim no more than its fields."""
    rules = ["7x5", "9x7,must-continue"][seed % 2]
    (game,) = pb.selfplay(
        games=1, player="level:11", rules=rules, opening=5, seed=seed, max_turns=30
    )
    report = pb.review(game, engine=f"engine:nodes={[20, 500][seed // 4]}")
    assert report[-1].proved_after == game.winner or not game.winner
    for row, position in zip(report, game.positions, strict=False):
        if row.proved_before:
            proof = tactics.solve(position, threads=1)
            proof.check()
            assert (proof.winner, abs(row.value)) == (row.proved_before, 1)
        assert (row.loss >= 0.4, row.loss == 0 or row.best != row.move) == (row.blunder, True)
        assert "proved win" not in row.note or row.proved_before == row.side
        if "proved loss" in row.note or "Proved to lose" in row.note:
            assert row.proved_after not in (None, row.side)
    assert [row.proved_after for row in report[:-1]] == [row.proved_before for row in report[1:]]


def test_just_the_moves_that_turn_a_proved_win_into_a_proved_loss_are_marked():
    start, marked, losing = pb.Position(rules="9x7"), [], []
    for move in start.moves():
        game = pb.Game(start)
        game.play(move)
        marked.append(pb.review(game, engine=QUICK)[0].blunder)
        losing.append(tactics.solve(game.position, threads=1).winner == "blue")
    assert marked == losing
    assert 0 < sum(losing) < len(losing)


def test_a_loss_that_the_engine_only_guesses_is_proved_by_the_solver():
    game = pb.Game.parse("[Start 11x9 ball a5 men j2 b3 b7 c7 j7 c8 d10]\ng6")
    engine = pb.players.Engine(nodes=25_000)
    assert not engine.analyse(game.position).proved
    assert pb.review(game, engine=engine)[0].note == "Turns a proved win into a proved loss."


def test_a_quicker_win_is_noted_but_is_no_blunder():
    row = pb.review("[Start h17]\nh18 h16 h19", engine=QUICK)[2]
    assert (row.note, row.blunder, row.loss) == ("h17-h19 would win at once.", False, 0)


def test_threads_change_nothing_and_the_report_is_its_own():
    (game,) = pb.selfplay(games=1, player="level:12", max_turns=40)
    one, three = (pb.review(game, engine=QUICK, threads=threads) for threads in (1, 3))
    game.undo()
    assert one == three == pickle.loads(pickle.dumps(one))
    assert len(one.annotated().moves) == len(one) == len(game.moves) + 1


@pytest.mark.parametrize("start", ["3x1", "5x5 blue jumping c3 men c2 b2", crowded("19x15")])
def test_any_board_can_be_reviewed(start):
    game = pb.Game(start)
    game.play(next(game.position.moves()))
    assert "1" in pb.review(game, engine="engine:depth=1").svg


def test_a_data_frame(report):
    frame = report.table().to_pandas()
    assert frame.loc[frame["blunder"], "move"].tolist() == ["d2", "a5", "a6"]
    assert list(frame.columns) == list(vars(report[0]))


def test_names_and_comments_stay_text(report):
    for markup in (report.svg, report._repr_html_()):
        shown = "".join(ElementTree.fromstring(markup).itertext())
        assert ("Red: <b>$x$\\x1b" in shown, "oh <i>{no}" in shown) == (True, True)
    assert ("\x1b" in str(report), "oh <i>{no}" in str(report)) == (False, True)


def test_a_long_games_curve_fits_a_terminal():
    report = pb.review("h11 *h12 h11 *h10 " * 100, engine="engine:nodes=1")
    curve = str(report).partition("turn by turn\n")[2].partition("\n\nRed made")[0]
    assert (max(map(len, curve.splitlines())) <= 80, "361" in curve) == (True, True)


def test_the_command(report, tmp_path):
    (path := tmp_path / "game.txt").write_text(SPOILED)
    options = ["--engine", QUICK, "--out", path, "--svg", tmp_path / "a.svg"]
    assert cli("review", path, *options).stdout == f"{report}\n"
    assert (tmp_path / "a.svg").read_text("utf-8") == report.svg
    once = path.read_text("utf-8")
    assert pb.Game.parse(once).comments[1].startswith("oh <i>{no}\nReview: Turns a proved win")
    turns = json.loads(cli("review", path, *options, "--json").stdout)["turns"]
    assert (turns, path.read_text("utf-8")) == (report.table().to_pylist(), once)
    data = pb.selfplay(tmp_path / "games", games=2, rules="7x5")
    shown = cli("review", tmp_path / "games", "--game", 1, "--engine", QUICK).stdout
    assert shown == f"{pb.review(data[1], engine=QUICK)}\n"


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ("h10", "no move to review"),
        ("absent.txt", "there is no file"),
        (".", "no dataset|not a dataset|no shard|holds no"),
        ("game --engine greedy", "only the learned engine"),
        ("game --svg game", "would replace"),
        ("game --svg a.png", "name it .svg"),
        ("game --svg a --out a", "a file each"),
        ("game --out absent/a.txt", "no folder absent"),
    ],
)
def test_the_command_refuses(arguments, why, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game").write_text("h11!")
    result = cli("review", *arguments.split())
    assert (result.exit_code, any(own in result.stderr for own in why.split("|"))) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["h11!"]


@pytest.mark.parametrize(
    "other",
    ["h11 j9", "h11 g9 a1", "h11 {mine} g9", "[Red Ada]\nh11 g9", "h11 resigns", "a letter", "9x7"],
)
def test_out_replaces_nothing_that_would_be_lost(other, tmp_path):
    (tmp_path / "a.txt").write_text("h11 g9")
    (out := tmp_path / "b.txt").write_text(other)
    result = cli("review", tmp_path / "a.txt", "--engine", QUICK, "--out", out)
    assert (result.exit_code, "would be lost" in result.stderr, out.read_text()) == (1, True, other)


def test_a_review_replaces_only_its_own_lines(tmp_path):
    mine = ["Review: ask the coach", "Review: A blunder. Better was d5, I think."]
    (path := tmp_path / "game.txt").write_text(f"Final\n{SPOILED}! {{{mine[0]}}} {{{mine[1]}}}")
    texts = []
    for _ in range(2):
        assert cli("review", path, "--engine", QUICK, "--out", path).exit_code == 0
        texts.append(path.read_text("utf-8"))
    comments = pb.Game.parse(texts[0]).comments
    assert (texts[1], comments[4].split("\n")[:3]) == (texts[0], ["!", *mine])
    assert comments[0].startswith("Final\n")


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_note_is_known_again(seed):
    for game in pb.selfplay(games=8, player="level:5", rules="9x7", max_turns=20, seed=seed):
        if not game.winner:
            game.resign()
        noted = pb.review(game, engine=QUICK).annotated()
        assert (own_comments(noted), bool(noted.comments)) == ({}, True)


@pytest.mark.parametrize("command", ["show", "review"])
def test_a_picture_replaces_only_another_of_ours(command, tmp_path):
    (game := tmp_path / "game.txt").write_text("h11")
    (drawing := tmp_path / "mine.svg").write_text(
        drawn := '<svg xmlns="http://www.w3.org/2000/svg"/>'
    )
    assert (cli(command, game, "--svg", drawing).exit_code, drawing.read_text()) == (1, drawn)
    assert [cli(command, game, "--svg", tmp_path / "a.svg").exit_code for _ in "12"] == [0, 0]


def test_analyse_points_to_it_when_the_game_is_over():
    assert "phutball review" in cli("analyse", "-", input=SPOILED).stdout


def test_ctrl_c():
    assert_ctrl_c_stops("", "pb.review('h11 g9 a1', engine='engine:seconds=60')")


def test_replaying_a_review(report):
    widget = display.replay(report)
    assert (widget._sheet["moves"][2:], "<circle" in widget._sheet["curve"]) == (
        ["a6 ??", "d5-d3-d1"],
        True,
    )
    seen = [widget.turn]  # It opens on the loser's worst.
    for _ in range(3):
        widget._receive({"button": "blunder"})
        seen.append(widget.turn)
    assert seen == [1, 2, 3, 1]
    assert "Better was the jump d5-d7-d9" in widget.view["message"]
    assert (widget.view["svg"].count("<polygon"), ">!</text>" in widget.view["svg"]) == (2, True)


@pytest.mark.parametrize(
    ("record", "note"),
    [
        ("[Start 7x5 red ball c3 men c2]\nc3-c1", "An own goal."),
        ("[Start 7x5 red ball c2 men c1 b1 d1]\nc2-c0", "An own goal."),
        ("[Start 7x5 red ball c4 men c5 c6 c3 c2]\nc4-c1", "An own goal in a won position."),
    ],
)
def test_an_own_goal_is_always_named(record, note):
    report = pb.review(record, engine="engine:nodes=2000")
    assert report[0].note == note
    assert "Red lost by an own goal" in str(report)
    assert pb.review(report.annotated(), engine="engine:nodes=2000").annotated().comments == (
        report.annotated().comments
    )
