"""The widget in a real JupyterLab, by mouse and keyboard."""

import functools
import re
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

IS_BUSY = "root => root.classList.contains('wl-busy')"


class Widget:
    def __init__(self, notebook, code):
        self.page = notebook.page
        self.root = notebook.run(code).locator(".wl-play")
        self.find = self.root.locator
        self.settle()

    def settle(self):
        expect(self.root).to_have_attribute("data-state", re.compile("user|won|lost|drawn|broken"))

    def after(self, action):
        """Does something, and waits for the answer to it and for the solver's reply."""
        stamp = self.root.get_attribute("data-stamp")
        action()
        expect(self.root).not_to_have_attribute("data-stamp", stamp)
        self.settle()

    def press(self, name):
        self.after(self.root.get_by_role("button", name=name, exact=True).click)

    def key(self, key):
        self.after(lambda: self.page.keyboard.press(key))

    def point_at(self, name, click=False):
        """At the thing on the board, not in the list, that makes this move."""
        index = self.root.get_by_role("option", name=name, exact=True).get_attribute("data-move")
        thing = self.find(f".wl-board [data-move='{index}']").first
        # The mouse goes to the board, since a groove is too thin for Playwright to aim at.
        place = thing.evaluate(
            """thing => {
                const board = thing.closest(".wl-board").getBoundingClientRect();
                const box = thing.getBoundingClientRect();
                let point = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
                if (thing.tagName === "line") {
                    // Near its end, where no other groove crosses it.
                    point = thing.getPointAtLength(24).matrixTransform(thing.getScreenCTM());
                }
                return {x: point.x - board.x, y: point.y - board.y};
            }"""
        )
        board = self.find(".wl-board")
        (board.click if click else board.hover)(position=place)

    def click(self, name):
        self.after(lambda: self.point_at(name, click=True))

    def win_by_hints(self):
        while self.root.get_attribute("data-state") == "user":
            self.press("Hint")
            self.click(re.match(r"Hint: (.*?)\.", self.find(".wl-notes").inner_text())[1])
        self.says("You win!")

    def says(self, words):
        expect(self.root).to_contain_text(words)


def test_euclid_by_clicks(notebook):
    widget = Widget(notebook, "euclid.play(25, 7)")
    widget.point_at("take 14")
    expect(widget.find(".wl-lit")).to_have_count(14)
    widget.click("take 14")
    widget.says("You took 14, leaving 11, 7. The solver took 7, leaving 4, 7.")
    widget.click("take 4")
    widget.click("take 3")
    widget.says("You win!")


def test_peas_by_clicks(notebook):
    widget = Widget(notebook, "peas.play(6, 4)")
    widget.point_at("give 3")
    expect(widget.find(".wl-lit")).to_have_count(3)
    widget.win_by_hints()


def test_chocolate_by_clicks(notebook):
    widget = Widget(notebook, "chocolate.play(6)")
    widget.point_at("top 2")
    expect(widget.find(".wl-piece.wl-lit")).to_have_count(1)
    expect(widget.find("[aria-selected=true]")).to_have_text("top 2")
    widget.win_by_hints()


def test_the_last_piece_is_eaten_by_a_click(notebook):
    widget = Widget(notebook, "chocolate.play(1)")
    widget.click("eat it")
    widget.says("You win!")


def win_on_the_picture(widget):
    """Clicks what each hint lights up: its first place, and if that is not enough, a second."""
    while widget.root.get_attribute("data-state") == "user":
        widget.press("Hint")
        lit = [x.get_attribute("data-place") for x in widget.find(".wl-board .wl-lit").all()]
        widget.after(functools.partial(click_places, widget, lit))
    widget.says("You win!")


def click_places(widget, places):
    widget.find(f"[data-place='{places[0]}']").click()
    if widget.find(".wl-chosen").count() and not widget.root.evaluate(IS_BUSY):
        others = [widget.find(f".wl-next[data-place='{place}']") for place in places[::-1]]
        next(other for other in others if other.count()).click()


@pytest.mark.parametrize(
    "code",
    [
        "nim.play(3, 4, 5)",
        "wythoff.play(5, 6)",
        "kayles.play(12)",
        "chomp.play((4, 4, 4))",
        "wl.game(noughts).play('X.......O')",
        "wl.game(pawns).play(('bbb', 'w..', '.ww'), 'b')",
        "wl.game(cram).play(GRID)",
        "wl.game(divisors).play(frozenset(range(1, 7)))",
    ],
)
def test_any_game_is_won_on_its_picture(notebook, code):
    source = (Path(__file__).parents[1] / "test_play_pictures.py").read_text(encoding="utf-8")
    rules = source[source.index("LINES =") : source.index("GAMES =")]
    win_on_the_picture(Widget(notebook, rules + code))


def test_a_second_click_chooses(notebook):
    widget = Widget(notebook, "wythoff.play(3, 5)")
    stones = widget.find(".wl-stone")
    stones.nth(1).hover()
    expect(widget.find(".wl-lit")).to_have_count(2)
    stones.nth(1).click()
    expect(widget.find(".wl-move:visible")).to_have_count(2)
    widget.page.keyboard.press("Escape")
    stones.nth(6).click()
    widget.after(stones.nth(1).click)
    widget.says("You took 2 from both heaps.")


def test_a_table_is_explored(notebook):
    output = notebook.run("euclid.explore(range(1, 3001), range(1, 3001))")
    root, canvas = output.locator(".wl-explore"), output.locator("canvas")
    expect(root).to_have_attribute("data-ends", "0,0,3000,3000")
    root.get_by_role("button", name="Zoom in").click()
    expect(root).to_have_attribute("data-ends", "750,750,2250,2250")
    canvas.hover(position={"x": 200, "y": 200})
    expect(root).to_contain_text("mover")
    box, mouse = canvas.bounding_box(), notebook.page.mouse
    mouse.down()
    mouse.move(box["x"] + 600, box["y"] + 200, steps=3)
    mouse.up()
    expect(root).to_have_attribute("data-ends", re.compile(r"^0,7\d\d,1500,"))
    canvas.click(position={"x": 300, "y": 300})
    expect(output.locator(".wl-status")).to_have_text("Your move.")


def test_undo_marks_and_who_starts(notebook):
    widget = Widget(notebook, "euclid.play(25, 7)")
    widget.click("take 7")
    widget.says("m = 11")
    widget.press("Undo")
    widget.says("m = 25")
    widget.press("Mark moves")
    expect(widget.find(".wl-verdict")).to_have_text(["loses", "wins", "loses"])
    widget.press("Solver starts")
    widget.says("The solver took 14")


def test_keyboard(notebook):
    widget = Widget(notebook, "euclid.play(25, 7)")
    widget.page.mouse.move(0, 0)
    widget.find(".wl-moves").focus()
    widget.page.keyboard.press("End")
    widget.page.keyboard.press("ArrowLeft")
    widget.key("Enter")
    widget.says("You took 14")
    widget.key("u")
    widget.says("m = 25")
    # To JupyterLab, M and R would change the cell's type.
    widget.key("m")
    expect(widget.find(".wl-verdict")).to_have_count(3)
    widget.key("h")
    widget.key("Enter")
    widget.says("You took 14")
    widget.key("r")
    widget.says("m = 25")


def test_a_typed_move_keeps_every_digit(notebook):
    widget = Widget(notebook, "euclid.play(7 * 10**20 + 25, 7)")
    widget.press("Later moves")
    widget.says("201–400 of")
    widget.find("input").fill("700000000000000000014")
    widget.key("Enter")
    widget.says("leaving 11, 7")


def test_a_users_text_and_picture_run_no_script(notebook):
    widget = Widget(
        notebook,
        """
text = '<img src=x onerror="window.ran = 1">'
picture = '<svg width="90" height="40" onload="window.ran = 1"><circle r="30"/></svg>'
wl.game(lambda s: [text] if s == "" else [], board=lambda s: picture).play("")
""",
    )
    expect(widget.find(".wl-move")).to_contain_text("<img src=x")
    expect(widget.find(".wl-board img")).to_have_js_property("naturalWidth", 118)
    widget.after(widget.find(".wl-move").click)
    widget.says("You win!")
    assert notebook.page.evaluate("window.ran") is None


def test_a_long_cell_is_interrupted_and_play_goes_on(notebook):
    widget = Widget(notebook, "euclid.play(25, 7)")
    output = notebook.run("peas.using(theorem=False, threads=1, progress=True).wins(500, 500)")
    # The progress bar shows that the search itself is under way.
    expect(output).to_contain_text("moves")
    notebook.command("notebook:interrupt-kernel")
    expect(output).to_contain_text("KeyboardInterrupt")
    widget.click("take 14")
    widget.says("You took 14")


@pytest.mark.parametrize("trusted", [True, False])
def test_a_saved_notebook_shows_a_still_picture(notebook, trusted):
    Widget(notebook, "chocolate.play(7)")
    last = notebook.page.locator(".jp-Cell:has(.wl-play)").last
    expect(last.locator(".wl-stand-in")).to_have_count(1)
    expect(last.locator(".wl-stand-in")).to_be_hidden()
    notebook.command("docmanager:save")

    saved = nbformat.read(notebook.folder / "play.ipynb", as_version=4)
    saved.cells = saved.cells[-1:]
    with notebook.beside(saved, trusted) as copy:
        picture = copy.locator(".jp-OutputArea img:visible")
        expect(picture).to_have_attribute("alt", re.compile("chocolate at 7"))
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
        # Only a trusted notebook tries the widget.
        expect(copy.get_by_text("model not found")).to_have_count(int(trusted))
        expect(copy.get_by_text("model not found")).to_be_hidden()
        expect(picture).to_have_count(1)


def test_nothing_comes_from_elsewhere(notebook):
    Widget(notebook, "peas.play(3, 3)")
    hosts = {urlsplit(url).hostname for url in notebook.requests if url.startswith("http")}
    assert hosts == {"127.0.0.1"}


def test_save_restart_reload_and_rerun(notebook):
    page = notebook.page
    output = notebook.run("peas.using(theorem=False, progress=True).wins(20, 20)")
    expect(output).to_have_text(re.compile(r"False\s*$"))
    widget = Widget(notebook, "%load_ext winlose\n%play nim 3 4\nprint('after')")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    widget.says("kernel is gone")
    notebook.command("docmanager:save")
    page.reload()
    cells = page.locator(".jp-Notebook .jp-Cell")
    expect(cells.last.get_by_text("run %load_ext winlose").last).to_be_visible()
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
    notebook.wait_for_kernel()
    win_on_the_picture(Widget(notebook, "%load_ext winlose\n%play nim 3 4"))
