"""What a release stored must open in every later one. Add samples; never change these."""

import io
import pickle
import subprocess
import sys

import numpy as np
import phutball as pb
import pins
import pytest
from helpers import HERE, last_legal
from phutball import players

SAMPLES = HERE / "samples"


def test_record_1():
    game = pb.Game.load(SAMPLES / "record-1.txt")
    assert game.tags == {"Red": 'Zoë "Z"', "Blue": "level:3"}
    assert game.positions[0].text == "9x7,must-continue blue ball d5 men d6"
    assert (list(map(str, game.moves)), game.winner) == (["d8", "d5-d7-d9"], "red")


def test_record_2():
    game = pb.Game.load(SAMPLES / "record-2.txt")
    assert (list(map(str, game.moves)), game.tags) == (["d6", "a1", "d5-d7"], {"Red": "Zoë"})
    assert (game.resigned, game.winner, game.comments) == ("blue", "red", {3: "Red resigns."})


def test_dataset_1():
    data = pb.Dataset(SAMPLES / "dataset-1")
    assert (len(data), data.rules, data[0].tags["Red"]) == (6, pb.Rules(7, 5), "mcts:simulations=4")
    assert (
        data.table()["winner"].to_pylist()
        == [game.winner for game in data]
        == [None, "red", None, "red", None, None]
    )
    (batch,) = data.batches(1000)
    assert (len(batch), np.count_nonzero(batch.policy)) == (38, 137)
    assert {row.name for row in pb.ratings(data)} == {"mcts:simulations=4", "greedy"}


def test_dataset_2():
    job, chosen = (pb.Dataset(SAMPLES / f"dataset-2-{kind}") for kind in ("selfplay", "collection"))
    assert (len(job), list(chosen[:2])) == (5, list(job[[3, 1]]))
    assert [game.tags for game in chosen[2:4]] == [
        {"Red": "Zoë", "Blue": "greedy", "Event": "Final"},
        {},
    ]
    assert chosen.moves()["search_value"][:3].to_pylist() == [
        pytest.approx(0.74762, abs=1e-5),
        None,
        1,
    ]
    (batch,) = chosen[4:].batches(9)
    assert (np.count_nonzero(batch.policy), batch.turns_left.tolist()) == (31, [4, 3, 2, 1])
    assert [row.wins + row.losses for row in pb.ratings(job, chosen) if row.elo == 0] == [6]


def test_dataset_3():
    data = pb.Dataset(SAMPLES / "dataset-3-collection")
    saved = pickle.loads((SAMPLES / "resignation-0.9.0.pickle").read_bytes())
    game = pb.Game.load(SAMPLES / "record-2.txt")
    for kept in (data[0], saved["resigned game"], saved["resigned games"][0]):
        assert (kept.text, kept.resigned) == (game.text, "blue")
    assert data.table()["resigned"].to_pylist() == [True, False, False]
    assert len(pb.ratings(data)) == 2
    assert saved["named engine"] == players.Engine(nodes=5, name="ck3")
    assert saved["vouched"] == players.Policy(len, version="v7")


def test_dataset_3_with_policies_as_bytes():
    old, new = (pb.Dataset(SAMPLES / name) for name in ("dataset-1", "dataset-3-bytes"))
    assert new.table().select(old.table().column_names) == old.table()
    assert np.count_nonzero(next(new.batches(1000)).policy) == 137


def instincts(network):
    positions = [position for option in pins.OPTIONS for position in pins.crowded_positions(option)]
    positions += pb.selfplay(games=1, player="level:13", opening=9)[0].positions[:-1]
    said = [(score, str(moves[0])) for score, moves in map(network.instinct, positions)]
    return pins.digest(said)


def test_network_1():
    """Its weights mean what they did only if the features do."""
    path = SAMPLES / "network-1.network"
    network = pb._native.Network(path.read_bytes())
    score, moves = network.instinct(pb.Position.parse("blue ball k6 men j7 h8 g10 h11 h9 k5 l3"))
    assert (score, list(map(str, moves[:3]))) == (1.78, ["k6-k4-m2", "k6-k4", "g9"])
    assert instincts(network) == "c083955c20cff085"
    assert pb.match(players.Engine(nodes=300, network=path), "level:13", games=10).wins >= 9


def test_network_2():
    network = pb._native.Network((SAMPLES / "network-2.network").read_bytes())
    score, moves = network.instinct(pb.Position.parse("blue ball k6 men j7 h8 g10 h11 h9 k5 l3"))
    assert (score, list(map(str, moves[:3]))) == (5.05, ["k6-k4-m2", "k6-k4", "g9"])
    assert instincts(network) == "09952628c83855cd"
    terms = network.calibration_terms(pb.Rules.parse("16x7,must-continue"), 500, 1.5)
    shared = [1, -0.347, 0.12, 0.916, 0.84, -0.318, -0.291, 0.571, 1, -0.347]
    weights = [1, 0, 0, 0, 0, 0.75, 0.25, 0]  # For all boards, and then for each length.
    assert terms == pytest.approx([each * term for each in weights for term in shared], abs=1e-3)


def test_model_1():
    """The numbers are PyTorch's, so its weights mean what they did only if the planes do."""
    model, saved = players.Model(SAMPLES / "model-1.onnx", simulations=4), pickled_checkpoints()
    assert (str(model.rules), model.features, model.frame) == ("7x5,must-continue", "jumps", "ball")
    for same in (model, saved["model"]):
        logits, values = same.evaluate("7x5,must-continue blue ball b3 men b2 c4 d6")
        found = *logits[0, [0, 1, -1]], values[0]
        assert found == pytest.approx([0.0857, -0.3581, 0.1341, -0.0313], abs=1e-4)
    assert (saved["model"], str(saved["model"])) == (model, "model-1.onnx:simulations=4")
    assert (saved["score"].by_kind, saved["score"].missed[0].kind) == ({"defend": 0}, "defend")


def pickled_checkpoints():
    return pickle.loads((SAMPLES / "checkpoints-0.9.0.pickle").read_bytes())


def test_pickles_of_the_engine():
    saved = pickle.loads((SAMPLES / "engine-0.6.0.pickle").read_bytes())
    assert saved["engine"] == players.Engine(nodes=500, threads=2, noise=0.25)
    assert str(saved["engine"].analyse("ball h17 men h18").move) == "h17-h19"
    found = saved["found"]
    assert (found.score, found.value, found.proved, len(found.alternatives)) == (999, 1, True, 1)


def test_pickles_of_proofs():
    saved = pickle.loads((SAMPLES / "proofs-0.7.0.pickle").read_bytes())
    proof, puzzle = saved["proof"], saved["forced puzzle"]
    proof.check()
    saved["proof in mid-jump"].check()
    assert repr(proof) == "<Proof of 7x5 red ball c4: red wins within 4 turns of their own>"
    assert (proof.size, str(proof.choose("c4"))) == (30, "c5")
    assert (puzzle.turns, pb.tactics.forced_win(puzzle.position) in puzzle.solutions) == (3, True)


def test_record_1_with_comments_and_the_pickles_of_a_review():
    saved = pickle.loads((SAMPLES / "review-0.8.0.pickle").read_bytes())
    game, report = pb.Game.load(SAMPLES / "record-1-comments.txt"), saved["review"]
    comments = {0: "Club final", 1: "a {bold} start\n  \x1b", 2: "Red resigns."}
    assert game.resigned == saved["commented game"].resigned == "red"
    assert game.comments == saved["commented game"].comments == comments
    assert [(str(row.best), row.blunder) for row in report] == [
        ("d5-d7-d9", True),
        ("d5-d3-d1", True),
    ]
    assert report.annotated().comments[0].endswith("Red resigned, though not behind.")


def test_pickles_2():
    saved = pickle.loads((SAMPLES / "pickles-2.pickle").read_bytes())
    assert saved["positions"] == pb.Positions(["9x7 blue jumping d7 men d8 a1 g9", "d10"])
    assert saved["players"] == [
        players.Mcts(simulations=4, name="ck1"),
        players.Policy(len, name="ck2", features="jumps"),
        players.Function(str, name="mine"),
    ]
    observations, *_, infos = saved["envs"].step([0] * 4)
    assert (observations.shape, infos["opponent"].tolist()) == ((4, 9, 7, 5), [1, 1, 1, 0])
    assert saved["envs"].positions[3].text == "7x5 red ball c4 men a1 d6"
    assert saved["envs"].reset()[1]["opponent"].tolist() == [1] * 4
    assert [game.tags.get("Game") for game in saved["view"]] == ["1", "0", None]
    assert saved["batch"].turns_left.tolist() == [4, 3, 2]
    assert saved["batch"].positions[0] == pb.Position(rules="7x5")


def test_ratings_of_0_5_0():
    saved = pickle.loads((SAMPLES / "ratings-0.5.0.pickle").read_bytes())
    result, rating, standings = saved["match"], saved["rating"], saved["standings"]
    assert (result.sprt, result.wins + result.losses, len(result.data)) == ((0, 30), 6, 6)
    assert "There is no verdict" in str(result)
    assert f"On 9x7, level:9 is at level {rating.level:.1f}" in str(rating)
    assert len(list(rating.data)) == 8
    assert [len(group) for group in standings.groups] == [2, 2]
    assert str(standings.crosstable()) == str(saved["crosstable"])


def test_pickles_1():
    saved = pickle.loads((SAMPLES / "pickles-1.pickle").read_bytes())
    jumping = pb.Position.parse("9x7 blue jumping ball d7 men d8")
    assert saved["values"] == [pb.Rules(9, 7), jumping, pb.Move("h10-h12"), pb.Side.BLUE]
    assert saved["players"] == [
        players.Random(),
        players.Greedy(noise=0.5),
        players.AlphaBeta(depth=2),
        players.Mcts(simulations=4),
    ]
    assert saved["game"] == pb.Game.load(SAMPLES / "record-1.txt")
    assert [row.wins for row in saved["tournament"].standings] == [
        row.wins for row in pb.ratings(saved["tournament"].data)
    ]
    assert saved["tournament"].standings.groups == [saved["tournament"].standings]
    assert saved["puzzle"].position.play(saved["puzzle"].solutions[0]).winner
    assert (saved["puzzle"].turns, saved["puzzle"].kind) == (None, "win")
    assert saved["analysis"].move == pb.Move("h17-h19")
    assert saved["env"].position == saved["envs"].positions[1] == jumping
    assert saved["env"].step(67)[1:3] == (-1, True)
    assert saved["envs"].step(saved["envs"].sample_actions())[0].shape == (2, 3, 9, 7)
    saved["envs"].set_opponent(["random"])
    assert saved["envs"].reset()[1]["opponent"].tolist() == [0, 0]


def test_more_pickles_1():
    saved = pickle.loads((SAMPLES / "pickles-1-more.pickle").read_bytes())
    assert saved["zoo"].position.text == "9x7 blue jumping ball d3 men d2"
    saved["zoo"].step(63)
    assert saved["zoo"].rewards == {"player_0": -1, "player_1": 1}
    assert saved["batch"].observations.shape == (3, 3, 5, 3)
    assert saved["picture"].svg.count("<polygon") == 1
    assert saved["search"].actions.tolist() == [15]


def everything_that_pickles():
    old = [pickle.loads(path.read_bytes()) for path in sorted(SAMPLES.glob("*.pickle"))]
    return [value for saved in old for value in saved.values()]


def names_in(saved):
    names = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Noting(io.BytesIO(saved)).load()
    return names


def test_pickles_3():
    saved = pickle.loads((SAMPLES / "pickles-3.pickle").read_bytes())
    assert (saved["found"].visits[0].sum(), saved["found"].lines[0][0].is_jump) == (8, True)
    assert saved["whole batch"].positions[0] == pb.Position(rules="7x5")
    assert [len(group) for group in saved["standings"].groups] == [2, 2]
    assert str(saved["standings"].crosstable()) == str(saved["crosstable"])


@pytest.mark.parametrize(
    ("version", "digest"),
    [(1, "0ff8036d799adc66"), (2, "9173c87bb762fbe0"), (3, "0ff8036d799adc66")],
)
def test_an_environment_goes_on_as_it_did(version, digest):
    envs = pickle.loads((SAMPLES / f"pickles-{version}.pickle").read_bytes())["envs"]
    assert pins.digest([envs.step(envs.sample_actions()) for _ in range(300)]) == digest


def test_pickles_4():
    saved = pickle.loads((SAMPLES / "pickles-4.pickle").read_bytes())
    assert saved["framed"] == players.Policy(len, frame="ball")
    _, rewards, *_, infos = saved["ladder"].step([35, 35])
    assert (rewards.tolist(), infos["level"].tolist()) == (pytest.approx([1 / 3] * 2), [3, 3])
    assert saved["ladder"].encoding == {"features": None, "frame": "ball"}


def test_an_actor_goes_on_with_the_games_that_it_held():
    saved = pickle.loads((SAMPLES / "actor-0.9.0.pickle").read_bytes())
    actor, options = saved["actor"], {"rules": "7x5", "opening": (1, 3), "max_turns": 9}
    assert actor.player == players.Policy(last_legal)
    assert saved["round"][0].tags["Red"] == "mcts:simulations=4,quick=2@0.5"
    games = {int(game.tags["Game"]): game for game in [*saved["round"], *actor.play(30)]}
    assert len(games) == 32
    assert [games[n].positions[0] for n in range(20)] == [
        game.positions[0] for game in pb.selfplay(games=20, **options)
    ]
    assert [" ".join(map(str, games[n].moves)) for n in range(4)] == [
        "b5 c4-a6 b7 a6-c8",
        "c5 c4-c6 b7 c6-a8",
        "b5 c4-a6 a6-c8",
        "c5 c4-c6 b7 c6-a8",
    ]


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_new_pickles_record_only_public_names_that_a_sample_holds(protocol):
    values = everything_that_pickles()
    names, copies = names_in(saved := pickle.dumps(values, protocol)), pickle.loads(saved)
    assert list(map(type, copies)) == list(map(type, values))
    pictures = [value.svg for value in values + copies if isinstance(value, pb.display.Picture)]
    assert len(set(pictures)) == 1
    ours = {name for name in names if name.startswith("phutball")}
    assert len(ours) >= 20
    assert not [name for name in ours if "._" in name]
    latest = [SAMPLES / "pickles-3.pickle", *SAMPLES.glob("*-0.9.0.pickle")]
    assert ours <= {name for path in latest for name in names_in(path.read_bytes())}, "add a sample"


def test_old_pickles_open_before_anything_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)['tournament'])"
    saved = (SAMPLES / "pickles-1.pickle").read_bytes()
    assert b"Elo" in subprocess.check_output([sys.executable, "-c", code], input=saved)


def test_newer_pickles_are_refused_clearly():
    with pytest.raises(ValueError, match="upgrade"):
        pb.Positions._unpack(2, "9x7", b"")
    with pytest.raises(ValueError, match="upgrade"):
        pb.Position().__setstate__(2)
    with pytest.raises(ValueError, match="upgrade"):
        pb.Game().__setstate__((5, {}))
