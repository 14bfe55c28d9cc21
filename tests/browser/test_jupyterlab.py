"""Playing in JupyterLab, as a person does."""

import re

from pages import PB
from playwright.sync_api import expect

# It thinks until the test lets it go on.
SLOW = f"""{PB}import os, time
def slow(position):
    while not os.path.exists("go"): time.sleep(0.02)
    os.remove("go")
    return next(position.moves())
"""


def test_jumps_and_hints(lab):
    lab.open(f"{PB}pb.display.play(None, start='e12 men e13 f15 g17')")
    lab.run(0)
    lab.click("a2", "Blue to move")
    lab.click("Undo", "Red to move")
    lab.click("e12", "ball to cancel")
    lab.find("e14").dblclick(delay=100)
    expect(lab.board).to_contain_text("ball to stop")
    lab.click("g16", "ball to stop")
    expect(lab.board.locator("polygon")).to_have_count(2)
    lab.shoot("jumping")
    lab.click("Stop here", "Blue to move")
    lab.click("g17", "a man is there")
    lab.click("g18", "Red to move")
    lab.click("Hint", "Hint: g16-g19")
    lab.shoot("hint")
    lab.click("g16", "Hint: g16-g19")
    lab.click("g19", "Red has won")
    lab.expect_moves("e12-e14-g16", "g18", "g16-g19")


def test_a_slow_opponent(lab):
    lab.open(f"{SLOW}pb.display.play(pb.players.Function(slow), side='blue')")
    lab.run(0)
    expect(lab.board).to_contain_text(re.compile("You are Blue.*Thinking"))
    lab.expect_whole_in_view()
    for thing in ("h9", "Hint", "Resign", "h8"):
        lab.find(thing).click(force=True)
    expect(lab.find("Hint")).to_be_disabled()
    lab.shoot("thinking")
    (lab.folder / "go").touch()
    expect(lab.board).to_contain_text("A jump needs a man")
    lab.shoot("first")
    lab.pause()
    # These all reach the kernel, since the page has no time to learn that it is busy.
    lab.board.evaluate(
        """board => ["g9", "g8", "g7"].forEach((point) => board
            .querySelector(`[data-point=${point}]`)
            .dispatchEvent(new MouseEvent("click", { bubbles: true })))"""
    )
    expect(lab.board).to_contain_text("Thinking")
    lab.page.locator('[data-command="notebook:interrupt-kernel"]').click()
    expect(lab.board).to_contain_text("was interrupted")
    lab.shoot("interrupted")
    (lab.folder / "go").touch()
    lab.pause()
    lab.click("Go on", "Red played b1")
    lab.expect_moves("a1", "g9", "b1")


def test_a_game_by_keyboard(lab):
    lab.open(f"{PB}pb.display.play(None, rules='5x5')")
    lab.run(0)
    lab.board.get_by_role("application").focus()
    lab.type("ArrowUp Enter", "Blue to move")
    lab.type("ArrowLeft ArrowLeft ArrowLeft ArrowDown Space", "Red to move")
    lab.type("u", "Blue to move")
    lab.type("r", "Red to move")
    lab.type("b Enter", "ringed point")
    lab.type("ArrowUp", "c4")
    lab.shoot("keyboard")
    lab.type("d d x ArrowUp Enter", "Red has won")  # Two of those would delete the cell.
    lab.expect_moves("c4", "a3", "c3-c5")
    lab.board.get_by_text("Rules and keys").click()
    expect(lab.board.get_by_text("Own goals count")).to_be_visible()
    lab.shoot("rules")
    lab.board.get_by_text("Red wins by jumping").click()
    lab.type("u", "Red to move")
    lab.type("r", "Red has won")  # That would make the cell raw.
    for keys in ("Shift+Enter", "Control+Enter", "Alt+Enter"):
        lab.type(keys, "would clear the board")
    lab.expect_moves("c4", "a3", "c3-c5")
    expect(lab.page.locator(".jp-Cell")).to_have_count(1)


def test_a_board_with_no_moves_leaves_the_notebook_its_shortcuts(lab):
    lab.open(f"{PB}pb.display.play()")
    lab.run(0)
    lab.board.get_by_text("To win").click()
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.page.locator(".jp-Cell")).to_have_count(2)


def test_a_run_of_clicks_that_began_during_thinking_plays_nothing(lab):
    lab.open(f"{SLOW}pb.display.play(pb.players.Function(slow))")
    lab.run(0)
    lab.click("h12", "Thinking")
    boxes = [lab.find(f"c{row}").bounding_box() for row in range(3, 12)]
    for number, box in enumerate(boxes):
        lab.page.mouse.click(box["x"] + 8, box["y"] + 8)
        if number == 2:
            (lab.folder / "go").touch()
        lab.page.wait_for_timeout(300)
    expect(lab.board).to_contain_text("are not played")
    lab.expect_moves("h12", "a1")
    lab.pause()
    (lab.folder / "go").touch()
    lab.click("c3", "Blue played b1")


def test_an_own_goal_and_the_resignation_of_one_of_two(lab):
    lab.open(f"{PB}pb.display.play(None, start='ball h3 men h2 h4 j3 l4')")
    lab.run(0)
    lab.click("h3", "A hop to h1 would be an own goal")
    lab.expect_whole_in_view()
    lab.shoot("own-goal")
    lab.click("h1", "Blue has won by an own goal")
    lab.click("Undo", "Red to move")
    lab.click("a9", "Blue to move")
    lab.click("Red resigns", "Blue has won by resignation")
    lab.choose("Games", "taken back")
    lab.expect_moves("h3-h1")


def test_a_game_outlives_its_kernel_and_its_cell(lab):
    lab.open(f"{PB}pb.display.play('greedy', seed=0)", "")
    lab.run(0)
    for turn, point in enumerate(["a1", "a2"], 1):
        lab.find(point).click()
        expect(lab.board.get_by_role("listitem")).to_have_count(2 * turn)
    moves = lab.board.get_by_role("listitem").all_text_contents()
    lab.click("New game", "Your turn")
    lab.click("b1", "Blue played")
    lab.menu("Kernel", "Shut Down Kernel")
    expect(lab.board).to_have_attribute("data-state", "cut")
    lab.choose("Games", "Game 1")
    record = lab.board.get_by_role("textbox").input_value()
    lab.shoot("dead")
    lab.click("Copy", "The record is")
    lab.open(f"{PB}pb.display.play({record!r})", "pb.display.play(rules='9x7')")
    lab.run(0)
    lab.expect_moves(*moves)
    lab.run(1)
    lab.choose("Games", "against greedy, 4 moves")
    lab.expect_moves(*moves)
    lab.find("a3").click()
    expect(lab.board.get_by_role("listitem")).to_have_count(6)


def test_with_both_sidebars_open_the_buttons_and_the_board_are_seen_together(lab):
    lab.open(f"{PB}pb.display.play('greedy')")
    lab.menu("View", "Property Inspector")
    lab.run(0)
    lab.click("a1", "Blue played")
    for part in (lab.find("Stop here"), lab.find("Review"), lab.board.get_by_role("application")):
        expect(part).to_be_in_viewport(ratio=0.999)
    lab.shoot("narrow")


def test_resigning_and_the_review(lab):
    lab.open(f"{PB}board = pb.display.play('level:13', seed=1)\nboard", "print(board.game.text)")
    lab.run(0)
    for turn, point in enumerate(["a1", "h12", "b1"], 1):
        lab.find(point).click()
        expect(lab.board.get_by_role("listitem")).to_have_count(2 * turn)
    lab.click("Resign", "Blue has won by resignation")
    lab.click("Review", re.compile("Red made.*Better was.*Each dot is a blunder", re.S))
    lab.expect_whole_in_view()
    lab.shoot("own-review")
    lab.click("Close review", "Blue has won by resignation")
    lab.click("New game", "Your turn")
    lab.click("Undo", "Blue has won by resignation")
    expect(lab.run(1)).to_contain_text("Red resigns")


def test_a_review(lab):
    game = "game = pb.selfplay(games=1, player='level:12', max_turns=80, progress=False)[0]\n"
    game += "game.tags['Red'] = game.comments[1] = '<i>$a$</i>'\n"
    lab.open(
        f"{PB}{game}report = pb.review(game, progress=False)\npb.display.replay(report)", "report"
    )
    lab.run(0)
    lab.board.get_by_role("application").click()
    lab.type("Home ArrowRight ArrowRight ArrowRight ArrowLeft", "Turn 2 of")
    lab.type("Home n", "Better was")
    lab.expect_whole_in_view()
    lab.shoot("review")
    lab.board.get_by_role("slider").fill("1")
    expect(lab.board.get_by_role("note")).to_contain_text("<i>$a$</i>")
    lab.board.locator(".phutball-curve").get_by_text("20", exact=True).click()
    expect(lab.board).to_contain_text("Turn 20 of")
    lab.board.get_by_role("listitem").nth(6).click()
    expect(lab.board).to_contain_text("Turn 7 of")
    expect(lab.run(1).get_by_role("cell", name="{<i>$a$</i>}")).to_be_visible()
    lab.cell(1).locator("tr").last.scroll_into_view_if_needed()
    expect(lab.cell(1).get_by_text("Red's chances", exact=True)).to_be_in_viewport()
    lab.shoot("report")


def test_a_board_says_when_its_kernel_is_busy_or_gone(lab):
    lab.open(f"{SLOW}pb.display.play(None, rules='7x5')", "print('busy'); slow(pb.Position())")
    lab.run(0)
    board = lab.board
    lab.run(1)
    lab.board = board
    lab.click("a2", "has not answered")
    (lab.folder / "go").touch()
    lab.expect_moves("a2")
    lab.page.locator('[data-command="notebook:restart-kernel"]').click()
    lab.page.get_by_role("button", name="Confirm Kernel Restart").click()
    expect(board).to_contain_text("Disconnected")
    expect(lab.find("Undo")).to_be_disabled()
    lab.shoot("disconnected")


def test_a_kernel_that_crashes_while_it_thinks(lab):
    lab.open(f"{PB}import os\npb.display.play(pb.players.Function(lambda _: os._exit(1)))")
    lab.run(0)
    lab.click("a2", "Disconnected")


def test_a_board_that_was_scrolled_away_still_plays(lab):
    table = "pb.tournament({'<i>$a$</i>': 'greedy', 'b': 'level:8'}, games=20, progress=False)"
    lab.open(f"{PB}pb.display.play(None)", table, *["#\n" * 30] * 20)
    lab.run(0)
    lab.click("a2", "Blue to move")
    scroller = lab.page.locator(".jp-WindowedPanel-outer")
    for top in (100_000, 0):
        scroller.evaluate(f"panel => panel.scrollTo(0, {top})")
        lab.page.wait_for_timeout(500)
    lab.click("a3", "Red to move")
    expect(lab.run(1).get_by_role("cell", name="<i>$a$</i>")).to_be_visible()
