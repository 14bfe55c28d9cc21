"""A short game in each of the other viewers."""

import nbclient
from pages import PB, notebook_of
from playwright.sync_api import expect

BOARD = "pb.display.play('random', start='9x7 ball d6 men d7', seed=0)"
APP = f"""import marimo

app = marimo.App()


@app.cell
def _():
    {PB}
    {BOARD}
"""


def play_a_game(viewer):
    viewer.click("a1", "Blue played")
    viewer.pause()
    viewer.type("u", "Click a point")
    viewer.expect_moves()
    viewer.click("d6", "ringed point")
    viewer.click("d8", "Blue played")
    viewer.pause()
    viewer.click("Resign", "Blue has won by resignation")
    viewer.click("Review", "Red made")
    assert viewer.board.get_by_role("application").bounding_box()["width"] > 200
    viewer.shoot("game")


def test_notebook_7(notebook7):
    notebook7.open(PB + BOARD)
    notebook7.run(0)
    play_a_game(notebook7)


def test_firefox(lab_in_firefox):
    lab_in_firefox.open(PB + BOARD)
    lab_in_firefox.run(0)
    play_a_game(lab_in_firefox)


def test_marimo(marimo):
    play_a_game(marimo(APP))


def test_an_exported_board_is_a_picture(offline):
    from nbconvert import HTMLExporter

    notebook = nbclient.execute(notebook_of(PB + BOARD), store_widget_state=False)
    no_scripts = dict.fromkeys(["require_js_url", "mathjax_url", "mermaid_js_url"], "data:,")
    offline.page.set_content(HTMLExporter(**no_scripts).from_notebook_node(notebook)[0])
    expect(offline.page.get_by_alt_text("ball on d6")).to_be_visible()
