"""No sequence of clicks raises, plays a move that was not shown, or puts a game out of reach."""

import random

import phutball as pb
import pytest
from phutball import display, players, tactics
from phutball._play import exercises, session, setting
from reference import random_position, random_rules, random_walk

SWITCHES = {"undo", "redo", "new", "skip", "answer"}
"""These may put other moves on the board, but only ones that have been there."""


@pytest.fixture(autouse=True)
def quick_engines(monkeypatch):
    monkeypatch.setattr(session, "_HINT_NODES", 200)
    monkeypatch.setattr(setting, "REFUTER", "greedy")
    monkeypatch.setattr(pb.reviews, "ENGINE", "engine:nodes=20")


def game_board(rng, seed):
    rules = random_rules(rng, 9)
    *_, start = random_walk(rng, random_position(rng, rules, rng.random() / 2), rng.randint(1, 3))

    def unreliable(position):
        if rng.random() < 0.2:
            raise rng.choice([KeyboardInterrupt, RuntimeError])
        return "z25" if rng.random() < 0.1 else players.Random().choose(position, seed=seed)

    opponent = rng.choice([None, "greedy", players.Function(unreliable)])
    return display.play(start, opponent=opponent, side=rng.choice(["red", "blue"]), seed=seed)


def puzzle_board(rng, seed):
    kind = rng.choice(["win", "defend", "force"])
    return display.play(tactics.puzzles(kind, count=12, hops=2, rules="9x7", seed=seed), seed=seed)


def proof_board(*_):
    return display.play(tactics.solve("7x5", threads=1))


def line_of(game):
    return game.positions[0], *map(str, game.moves)


def begins(line, others):
    return any(other[: len(line)] == line for other in others)


def is_a_game(line, session):
    """The opponent's first move is not yet one, nor are a guess at a puzzle and its reply."""
    start, *moves = line
    if isinstance(session, exercises.Attempt):
        return len(moves) > 2
    return len(moves) > (session.opponent is not None and start.turn != session.side)


def reachable(board):
    """The games that the list and Redo lead to."""
    for index in range(len(board.view["games"])):
        board._receive({"game": index})
        while board._clicks.session.can_redo or board._clicks.session.game.resigned:
            button = "undo" if board._clicks.session.game.resigned else "redo"
            if board.view["buttons"]["undo"] and not board.view["buttons"][button]:
                button = "undo"
            board._receive({"button": button, "seen": board.view["number"]})
        yield line_of(board._clicks.session.game)


def click_at_random(board, rng, seed):
    """It returns the buttons that it pressed."""
    clicks, pressed = board._clicks, set()
    board._receive({"ready": True})
    rules, views, played = board.game.position.rules, [], {line_of(board.game)}
    points = [pb._native.point_name(r, c) for r in range(rules.rows + 2) for c in range(rules.cols)]
    for _ in range(200):
        view, game = clicks.view, clicks.session.game
        before, was_theirs = line_of(game), clicks.session.opponent_to_move
        views.append(view)
        played.add(before)
        if rng.random() < 0.03 and not game.winner:  # From Python.
            game.play(players.Random().choose(game.position, seed=seed))
            continue
        if rng.random() < 0.03:
            board._receive({"game": rng.randrange(len(board.view["games"]))})
            continue
        ball, rings = (view.jump or game.positions)[-1].ball, list(view.rings) or points
        thing = rng.choice(rng.choice([points, [ball], rings, *[list(view.buttons)] * 2]))
        seen = rng.choice([view] * 9 + views[-4:])
        board._receive({"button" if thing.isalpha() else "point": thing, "seen": seen.number})
        pressed |= {thing} if view.buttons.get(thing) else set()
        assert not board.view["busy"]
        after, path = line_of(clicks.session.game), [at.ball for at in view.jump] or [ball]
        if seen is not view:
            assert (after, clicks.view.jump) == (before, view.jump)
        elif thing in SWITCHES:
            is_reply = clicks.session.opponent and len(after) > 1
            assert begins(after[:-1] if is_reply else after, played) or thing == "skip"
        elif was_theirs:
            assert after[: len(before)] == before
            assert len(after) <= len(before) + 1
        elif after != before:
            if thing in ("stop", ball):
                shown = "-".join(path) if path[1:] else "stop"
            else:
                shown = "-".join([*path, thing]) if thing in view.rings else thing
            assert after[: len(before) + 1] == (*before, shown)
            assert thing in view.offered or view.buttons[thing]
        elif not thing.isalpha() and not view.replay:
            assert (thing in view.offered) == (clicks.view.jump != view.jump)
    ends = list(reachable(board))
    assert all(begins(line, ends) for line in played if is_a_game(line, clicks.session))
    return pressed


@pytest.mark.parametrize(
    ("make", "seeds", "buttons"),
    [
        (game_board, range(30), "stop back hint resign red blue new review blunder return"),
        (puzzle_board, range(8), "stop answer skip"),
        (proof_board, range(4), "new"),
    ],
)
def test_boards_to_play_on(make, seeds, buttons):
    pressed = set()
    for seed in seeds:
        rng = random.Random(seed)
        pressed |= click_at_random(make(rng, seed), rng, seed)
    assert pressed >= {"undo", "redo", "go", *buttons.split()}


@pytest.mark.parametrize("seed", range(3))
def test_a_browser_shows_only_the_game_that_it_names(seed):
    rng, pressed = random.Random(seed), set()
    data = pb.tournament(["random", "greedy", "level:4"], games=6, rules="7x5", seed=seed).data
    board = display.replay(data)
    for _ in range(200):
        bar, button = board.view["browser"], rng.choice(list(board.view["buttons"]))
        choice = {"player": rng.choice(bar["players"])[0], "result": rng.choice(bar["results"])[0]}
        others = [choice, {"place": rng.randint(-1, 20)}, {"turn": rng.randint(-1, 20)}]
        board._receive(rng.choice([{"button": button}] * 6 + others))
        pressed.add(button)
        if board.view["browser"]["count"]:
            index = int(board.view["heading"][-1].split("[")[1].split("]")[0])
            assert board.view["record"] == board.game.text == data[index].text
        assert 0 <= board.turn == board.view["turn"] <= len(board._sheet["moves"])
    assert pressed == {"earlier", "later", "review", "blunder", "previous", "next"}


@pytest.mark.parametrize("seed", range(3))
def test_no_click_beats_a_proof_or_changes_its_line(seed):
    rng, proof = random.Random(seed), tactics.solve("7x5", threads=1)
    board, winners = display.replay(proof), set()
    points = [pb._native.point_name(row, col) for row in range(9) for col in range(5)]
    for _ in range(400):
        button, point = rng.choice(list(board.view["buttons"])), rng.choice(points)
        message = rng.choice([{"button": button}, *[{"point": point}] * 3])
        board._receive(message | {"seen": board.view.get("number")})
        if board.view["mode"] == "replay":
            assert board.game.moves == proof.line
        else:
            assert "failed" not in board.view["message"]
            winners.add(board.game.winner)
    assert winners == {None, proof.winner}
