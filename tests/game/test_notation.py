import itertools
import random
import textwrap

import fuzz
import phutball as pb
import pytest
from reference import random_position, random_rules, random_walk

POSITION = pb.Position.parse("5x4 blue ball b3 men a1 c4")
DIAGRAM = """\
   a b c d
 5 . . . .
 4 . . o .
 3 . @ . .
 2 . . . .
 1 o . . .
   a b c d
5x4: blue to move"""


@pytest.mark.parametrize("seed", range(120))
def test_every_text_form_goes_there_and_back(seed):
    rng = random.Random(seed)
    rules = random_rules(rng, (4, 9, 25)[seed % 3])
    assert pb.Rules.parse(str(rules)) == eval(f"pb.{rules!r}") == rules
    for position in random_walk(rng, random_position(rng, rules, 0.4), 20):
        assert pb.Position.parse(position.text) == pb.Position.parse(str(position)) == position
        for move in itertools.islice(position.jumps(), 3):
            assert pb.Move(str(move)) == pb.Move(str(move).upper().replace("-", "")) == move


@pytest.mark.parametrize(
    "text",
    [
        "K6-G9-G11",
        " k6 – g9 — g11 ",
        "k6g9g11",
        "g9-g11",
        "*g9g11",
        "Jump g9-g11",
        "k6\u00a0-g 9->g11",
    ],
)
def test_a_jump_is_read_as_people_write_it(text):
    assert pb.Position("k6", ["j7", "h8", "g10"]).play(text) == pb.Position("g11", turn="blue")


def test_a_bare_point_is_a_placement():
    position = pb.Position(men=["h11"])
    assert position.play("h12").men == ("h11", "h12")
    assert position.play("*h12") == position.play("jump h12") == position.play("h10h12")
    assert (pb.Move("h12").is_jump, pb.Move("h10h12").points) == (False, ("h10", "h12"))


@pytest.mark.parametrize(
    "text", ["", "h", "11", "h11 h12", "h11-", "h11x", "h99", "é1", "\ud800", "h" * 10**6]
)
def test_unreadable_moves(text):
    with pytest.raises(pb.NotationError) as caught:
        pb.Move(text)
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize("text", ["i5", "h10 men I5", "a b c d e f g h i\n. . . . . . . . .\n. @"])
def test_column_i_is_explained(text):
    with pytest.raises(pb.NotationError, match="no column i"):
        pb.Position.parse(text)


def test_short_forms():
    assert pb.Rules.parse(" 9 × 7, Must_Continue ") == pb.Rules(9, 7, must_continue=True)
    assert pb.Position.parse("h7") == pb.Position("h7")
    assert pb.Position.parse("d4", rules="9x7") == pb.Position("d4", rules=pb.Rules(9, 7))
    assert pb.Position(rules="4x4").ball == "c2"
    with pytest.raises(ValueError, match="is for 5x4, but the rules are 9x7"):
        pb.Position.parse(POSITION.text, rules="9x7")


@pytest.mark.parametrize(
    "text",
    [
        DIAGRAM,
        "\n\n" + textwrap.indent(DIAGRAM, "\t  ") + "\n\n",
        textwrap.dedent(DIAGRAM).strip().upper(),
        textwrap.indent(DIAGRAM, "> ").replace("\n", "\r\n"),
        "\ufeff" + DIAGRAM.replace(" ", "\u00a0").replace("\n", "\r"),
        f"My problem\n```\n{DIAGRAM}  # Hard.\n```",
        "....\n..o.\n.@..\n....\no...\nBlue to move.",
    ],
)
def test_a_diagram_is_read_as_people_paste_it(text):
    assert str(POSITION) == DIAGRAM
    assert pb.Position.parse(text) == POSITION


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (" 2 . . . .\n", "", "line 4: row 3 stands where row 2 belongs"),
        (" 5 . . . .\n", "", "says 5x4, but 4 rows"),
        ("2 . . . .", "2 . . .", "line 5: the row has 3 points"),
        ("4 . . o", "4 . . x", "line 3: cannot read"),
        ("@", ".", "has 0"),
        ("1 o", "1 @", "has 2"),
        ("blue to move", "red has won", "the ball is on b3"),
        ("to move", "is jumping\nred to move", "twice"),
    ],
)
def test_a_faulty_diagram_is_refused(old, new, why):
    with pytest.raises(pb.NotationError, match=why):
        pb.Position.parse(DIAGRAM.replace(old, new))


@pytest.mark.parametrize("top", [". . x .", "# . . .", "`. . . .`", "5 . x . ."])
def test_a_mistyped_row_is_not_taken_for_a_title_or_a_comment(top):
    rest = "\n. . o .\n. @ . .\n. . . .\no . . .\nblue to move"
    assert pb.Position.parse(f"Look{rest}") == pb.Position.parse(f"# foo{rest}")
    with pytest.raises(pb.NotationError, match="line 1: cannot read"):
        pb.Position.parse(top + rest)


def test_mangled_text_is_refused_or_read_consistently():
    rng = random.Random(0)
    assert sum(fuzz.check(fuzz.mangled(rng)) for _ in range(10_000)) > 1000


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("5x3 red b3", "red to move"),
        ("5x3 blue jumping b3 men b2", "blue is jumping"),
        ("5x3 blue b5", "red has won"),
        ("5x3 red b5", "red has won by an own goal"),
        ("5x3 blue b0", "blue has won by an own goal"),
    ],
)
def test_a_status_has_the_same_words_everywhere(text, status):
    position = pb.Position.parse(text)
    assert str(position).splitlines()[-1].partition(",")[0] == f"5x3: {status}"
    assert repr(pb.Game(position)).endswith(f", {status}>")
    assert f">{status.capitalize()}</text>" in position._repr_svg_()
    for diagram in (str(position), str(position).replace(" by an own goal", "")):
        assert pb.Position.parse(diagram) == position
