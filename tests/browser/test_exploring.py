"""Datasets, puzzles, proofs and pictures in JupyterLab."""

import re

import nbclient
import pytest
from pages import PB, notebook_of
from playwright.sync_api import expect

NAME = "<i>$a$</i>"
MATCH = f"match = pb.match(pb.players.Greedy(name={NAME!r}), 'level:9', games=60, progress=False)"
PICTURES = {
    "dataset": f"{MATCH}\nmatch.data",
    "match": "match",
    "positions": "pb.Positions(match.data[0].positions)",
    "puzzle": "pb.tactics.puzzles('defend', count=1)[0]",
    "proof": "pb.tactics.solve('ball h15', threads=1, progress=False)",
    "analysis": "pb.display.analysis(match.data[0].positions[9], 'engine:nodes=5000')",
    "report": "pb.review(match.data[0], engine='engine:nodes=2000', progress=False)",
    "tournament": "pb.tournament(['greedy', 'level:8', 'level:9'], games=20, progress=False)",
}


@pytest.fixture(scope="module")
def pictures():
    first, *rest = PICTURES.values()
    return nbclient.execute(notebook_of(PB + first, *rest))


def expect_pictures(output):
    """They have loaded, and each fits the window."""
    expect(output.locator("img").first).to_be_visible()
    for image in output.locator("img").all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
        assert image.bounding_box()["height"] <= 600
    assert not output.locator("i, mjx-container").count()


def test_an_untrusted_notebook_keeps_its_pictures(lab, pictures):
    lab.show(pictures)
    for index, name in enumerate(PICTURES):
        lab.cell(index).locator(".cm-line").last.evaluate("line => line.scrollIntoView()")
        expect_pictures(output := lab.cell(index).locator(".jp-OutputArea-output").last)
        expect(lab.cell(index)).not_to_have_class(re.compile("jp-mod-trusted"))
        lab.shoot(f"untrusted-{name}")
        if name == "dataset":
            expect(output.get_by_role("cell", name=NAME)).to_be_visible()


def test_an_export_keeps_its_pictures(offline, pictures):
    from nbconvert import HTMLExporter

    no_scripts = dict.fromkeys(["require_js_url", "mathjax_url", "mermaid_js_url"], "data:,")
    offline.page.set_content(HTMLExporter(**no_scripts).from_notebook_node(pictures)[0])
    outputs = offline.page.locator(".jp-OutputArea-output").all()
    assert len(outputs) == len(PICTURES)
    for output in outputs:
        expect_pictures(output)
    offline.shoot("pictures", full_page=True)


def test_finding_why_a_player_loses(lab):
    lab.open(f"{PB}{MATCH}\npb.display.replay(match)")
    lab.run(0)
    expect(lab.board).to_contain_text("of 60")
    lab.choose("Player", NAME)
    lab.choose("Result", "that it lost")
    expect(lab.board).not_to_contain_text("of 60")
    lab.find("Next game").click()
    expect(lab.board.get_by_role("spinbutton")).to_have_value("2")
    lab.type("ArrowDown", "has won")
    expect(lab.board.get_by_role("spinbutton")).to_have_value("3")
    lab.expect_whole_in_view()
    lab.shoot("browser")
    lab.click("Review", "Red made")
    lab.expect_whole_in_view()
    lab.shoot("browser-review")
    lab.board.get_by_role("spinbutton").fill("1")
    lab.type("Enter", "has won")
    assert not lab.board.locator("i").count()


def test_long_names_and_comments_hide_nothing(lab):
    game = "game = pb.Game.parse('[Rules 11x9]\\ne7 d5 e6-e8')\n"
    game += "game.tags.update(Red='long ' * 200, Blue='Bea')\ngame.comments[3] = 'word ' * 500\n"
    lab.open(f"{PB}{game}pb.display.replay(pb.review(game, progress=False))")
    lab.run(0)
    lab.board.get_by_role("listitem").last.click()
    for words in ("Blue: Bea", "Better was a man on e8"):
        expect(lab.board.get_by_text(words)).to_be_in_viewport(ratio=0.999)
    lab.expect_whole_in_view()
    lab.shoot("long-words")


def test_puzzles(lab):
    lab.open(f"{PB}pb.display.play(pb.tactics.puzzles('defend', count=2, hops=2))")
    lab.run(0)
    expect(lab.board).to_contain_text("stop the threat")
    lab.expect_whole_in_view()
    lab.shoot("puzzle")
    lab.click("p10", "Not solved")
    lab.click("Go on", "has won")
    lab.pause()
    lab.click("Show answer", "Answer: g15-j17")
    lab.shoot("answer")
    lab.click("j17", "Solved")
    lab.shoot("solved")
    lab.click("Next puzzle", "Your turn")


def test_a_proof(lab):
    lab.open(f"{PB}pb.display.replay(pb.tactics.solve('ball h15', threads=1, progress=False))")
    lab.run(0)
    lab.click("Forward", "Turn 1 of")
    assert lab.board.get_by_role("application").bounding_box()["height"] > 380
    lab.expect_whole_in_view()
    lab.shoot("proof")
    lab.click("Try a defence", "Your turn")
    lab.click("a1", "Red played")
    lab.shoot("defence")
    lab.click("Main line", "Turn 1 of")
