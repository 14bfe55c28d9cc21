"""A notebook in a browser, as the tests drive it. Screenshots go to runs/."""

import secrets

import nbformat
from helpers import HERE
from playwright.sync_api import expect

PB = "import phutball as pb\n"


class Page:
    """One with a `board` on it."""

    def __init__(self, page, name):
        self.page, self.name = page, name
        self.board = page.locator(".phutball-widget")

    def find(self, thing):
        """A button by its label, or a point."""
        if thing[0].islower():
            return self.board.locator(f"[data-point={thing}]")
        return self.board.get_by_role("button", name=thing)

    def click(self, thing, then):
        self.find(thing).click()
        expect(self.board).to_contain_text(then)

    def type(self, keys, then):
        for key in keys.split():
            self.page.keyboard.press(key)
        expect(self.board).to_contain_text(then)

    def choose(self, menu, words):
        menu = self.board.get_by_role("combobox", name=menu)
        menu.select_option(menu.locator("option", has_text=words).first.get_attribute("value"))

    def pause(self):
        """For long enough to end a run of clicks."""
        self.page.wait_for_timeout(800)

    def expect_moves(self, *moves):
        expect(self.board.locator("li")).to_have_text(list(moves))

    def expect_whole_in_view(self):
        expect(self.board).to_be_in_viewport(ratio=0.999)

    def shoot(self, name, **options):
        path = HERE.parent / f"runs/screenshots/{name}-{self.name}.png"
        self.page.screenshot(path=path, **options)


def notebook_of(*cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
    return nbformat.v4.new_notebook(cells=cells, metadata=kernel)


class Lab(Page):
    """A notebook in Jupyter. Its `board` is that of the cell that ran last."""

    def __init__(self, page, name, folder, url):
        super().__init__(page, name)
        self.folder, self.url = folder, url

    def open(self, *cells):
        self.show(notebook_of(*cells))

    def show(self, notebook):
        name = f"{secrets.token_hex(3)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        self.page.goto(self.url.format(name))
        if "/lab/" in self.url:
            expect(self.page.get_by_text("| Idle")).to_be_visible()
        else:
            expect(self.page.locator(".jp-KernelName")).to_contain_text("Python 3")
            self.page.wait_for_timeout(2000)

    def cell(self, index):
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def run(self, index):
        """Run a cell, and scroll so that its last line is at the top."""
        cell = self.cell(index)
        cell.locator(".cm-line").last.click()
        self.page.keyboard.press("Control+Enter")
        expect(cell.locator(".jp-OutputArea-output > *").last).to_be_attached()
        self.board = cell.locator(".phutball-widget")
        self.page.wait_for_timeout(500)
        cell.locator(".cm-line").last.evaluate("line => line.scrollIntoView()")
        return cell

    def menu(self, *path):
        self.page.get_by_role("menuitem", name=path[0], exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(path[1], exact=True).click()
