import itertools
import math
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, crowded
from phutball import display
from phutball._drawing.scene import Choice, Scene
from phutball._drawing.shapes import Label, Polygon
from wcwidth import wcswidth

EXAMPLE = pb.Position("k6", ["j7", "h8", "g10", "h11", "h9"])


def colour_at(picture, point, offset=(0, 0)):
    x, y = picture._scene.spot(point)
    return tuple(picture.to_array()[round(y + offset[1]), round(x + offset[0])])


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall("{*}text")]


def test_pieces_stand_on_their_points_with_the_last_row_on_top():
    picture, scene = display.board(EXAMPLE), Scene(EXAMPLE)
    assert (colour_at(picture, "k6"), colour_at(picture, "j7")) == ((255,) * 3, (28,) * 3)
    assert scene.spot("a19") < scene.spot("a1") < scene.spot("p19")
    assert {"Red to move", "j", "19", "Red scores"} <= set(words(EXAMPLE._repr_svg_()))
    assert "i" not in words(picture.svg)


def test_a_move_shows_its_path_and_the_men_it_removed():
    picture = display.board(EXAMPLE, move="g9-g11-j11")
    assert (picture.svg.count("<polygon"), picture.svg.count("#b5a683")) == (3, 4)
    assert (colour_at(picture, "j11"), colour_at(picture, "h9")) == ((255,) * 3, (28,) * 3)
    game = pb.Game(EXAMPLE)
    game.play("k6-g9-g11-j11")
    assert game._repr_svg_() == picture.svg
    with pytest.raises(pb.IllegalMoveError):
        display.board(EXAMPLE, move="k6-k8")


@pytest.mark.parametrize(("turn", "point", "ahead"), [("red", "b1", "h11"), ("blue", "b19", "h9")])
def test_heat_is_turned_back_from_the_movers_frame(turn, point, ahead):
    heat = np.zeros(294)
    heat[[1, 285]] = 0.5
    picture = display.board(pb.Position(turn=turn), heat=heat)
    assert colour_at(picture, point, (7, 7)) == colour_at(picture, ahead) == (0x5B, 0x0F, 0x8A)


@pytest.mark.parametrize("turn", ["red", "blue"])
def test_heat_for_points_is_that_of_their_placements(turn):
    heat, position = np.random.default_rng(0).normal(size=(19, 15)), pb.Position(turn=turn)
    as_actions = np.r_[heat.ravel(), [np.nan] * 8, -np.inf]
    assert display.board(position, heat=heat).svg == display.board(position, heat=as_actions).svg


@pytest.mark.parametrize(
    ("numbers", "scale", "diamonds"),
    [
        ([0.8, 0.1], ["0.08", "0.2", "0.4", "0.8"], 0),
        ([1.0, -2.0], ["-2", "-0.5", "0.5", "2"], 3),
        ([1200, 3], ["120", "300", "600", "1200"], 0),
        ([True, False], ["1"], 0),
        ([0.0, 0.0], ["0"], 0),
    ],
)
def test_heat_has_a_scale(numbers, scale, diamonds):
    heat = np.zeros(294, type(numbers[0]))
    heat[:2] = numbers
    svg, plain = display.board("h10", heat=heat).svg, display.board("h10").svg
    assert (words(svg), svg.count("<polygon")) == (words(plain) + scale, diamonds)


def test_an_engines_best_moves():
    position, engine = "ball h17 men h18", pb.players.Engine(nodes=500)
    found, picture = engine.analyse(position, top=3), display.analysis(position, engine, top=3)
    assert words(picture.svg)[-12:-9] == [
        "1. h17-h19",
        "proved win",
        f"2. {found.alternatives[0].move}",
    ]
    assert "Red's chances" in words(picture.svg)
    assert colour_at(picture, "h19", (6, 0)) == (0xC4, 0x30, 0x1C)


def test_a_tree_searchs_visits_and_values():
    position, search = "9x7 blue ball d3 men d2", pb.players.Mcts(simulations=20)
    picture = display.analysis(position, search)
    assert "1. hop to d1|20 visits, 99%" in "|".join(words(picture.svg))
    assert {"Visits", "Blue's chances"} <= set(words(picture.svg))
    assert colour_at(picture, "d2") == (0x15, 0x60, 0xB0)
    with pytest.raises(TypeError, match="only an Engine and an Mcts"):
        display.analysis(position, "greedy")


@pytest.mark.parametrize(
    ("position", "top"),
    [
        ("11x9 blue ball c5 men b1 c2 b4 e4 a6 d6 f7 e8 f8 h10", 5),
        ("5x5 blue ball c3 men b2 c2 d2 b3 d3 b4 c4 d4 b1 d1 a2 e2", 20),
    ],
)
def test_no_number_hides_another(position, top):
    scene = display.analysis(position, "engine:nodes=20000", top=top)._scene
    badges = [s for s in scene.shapes if isinstance(s, Label) and s.colour == "#ffffff"]
    assert [badge.text for badge in badges] == [str(number + 1) for number in range(top)]
    assert all(math.dist(a.centre, b.centre) > 15 for a, b in itertools.combinations(badges, 2))


def test_any_number_of_moves_can_end_on_one_point():
    scene = Scene(pb.Position.parse("3x1"))
    scene.choices([Choice.advised(pb.Move("a1"))] * 20)
    spots = {s.centre for s in scene.shapes if isinstance(s, Label) and s.text == "!"}
    assert len(spots) == 20


def test_a_hop_is_drawn_to_its_landing():
    position = pb.Position.parse("11x9 blue ball e6 men e7 f7 d5 c4 b3")
    heat = np.zeros(position.rules.num_actions)
    heat[position.actions("e6-a2")[0]] = 1
    search = pb.players.Mcts(simulations=300)
    for picture in (display.analysis(position, search), display.board(position, heat=heat)):
        tips = [shape.spots[0] for shape in picture._scene.shapes if isinstance(shape, Polygon)]
        assert picture._scene.spot("a2") in tips


def test_an_analysis_is_no_taller_than_its_board():
    tall = display.analysis("h10", "engine:nodes=20000", top=20)
    assert tall._scene.height == display.board("h10")._scene.height


@pytest.mark.parametrize("name", ["x" * 200, "\u56f2" * 200])
def test_a_long_name_leaves_room_for_the_other(name):
    game = pb.Game("7x5")
    game.tags.update(Red=name, Blue="Bob")
    *_, red, blue = words(game._repr_svg_())
    assert (red[:6], red[-3:], blue) == (f"Red: {name[0]}", "...", "Blue: Bob")
    assert wcswidth(red) <= 28


@pytest.mark.parametrize("player", ["engine:nodes=200", "mcts:simulations=8"])
@pytest.mark.parametrize("position", ["3x1", "25x1 jumping a5 men a6", crowded()])
def test_any_position_can_be_analysed(position, player):
    assert [side % 2 for side in display.analysis(position, player).to_array().shape] == [0, 0, 1]


@pytest.mark.parametrize(
    "heat", [[1.0], np.full(294, np.nan), np.r_[np.inf, 1:294], np.ones((15, 19)), ["a"] * 294]
)
def test_bad_heat(heat):
    with pytest.raises((ValueError, TypeError), match="heat must"):
        display.board("h10", heat=heat)


@pytest.mark.parametrize("position", ["3x1 a0", "3x25 z4", "25x1", crowded()])
def test_any_board_fits_its_picture(position):
    picture = display.board(position)
    height, width, _ = picture.to_array().shape
    assert (height % 2, width % 2) == (0, 0)
    assert colour_at(picture, picture._scene.position.ball) == (255,) * 3


def test_names_stay_text():
    game = pb.Game()
    game.tags.update(Red='<script>&"\x00', Blue="]]>")
    assert 'Red: <script>&"\\x00, Blue: ]]>' in words(game._repr_svg_())


def test_record_video(tmp_path):
    env = gym.make(ID, rules="7x5", render_mode="rgb_array")
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "video"))
    env.reset(seed=0), env.step(0)
    np.testing.assert_array_equal(env.render(), display.board(env.unwrapped.position).to_array())
    env.close()
    assert [video.stat().st_size > 1000 for video in (tmp_path / "video").glob("*.mp4")] == [True]
