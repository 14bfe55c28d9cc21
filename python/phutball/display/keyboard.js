// A board's keys, and the cursor that they move.

const STEPS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const KEYS = {
  play:
    "Keys: the arrows move a cursor, B puts it on the ball, and Enter or Space clicks there. " +
    "S stops, Backspace takes back a hop, H hints, U undoes, R redoes and G goes on.",
  replay:
    "Keys: the left and right arrows, Home and End step through a game. N goes to a review's " +
    "next blunder, and the up and down arrows to other games of a dataset.",
};
const NOT_RUN = "Running this cell again would clear the board. To run a cell, click it first.";

class Keyboard {
  cursor = null;

  /** `owner` is a `Board`. */
  constructor(owner) {
    Object.assign(this, { owner, board: owner.board });
    owner.root.onkeydown = (event) => this.onKey(event);
    owner.root.onkeyup = owner.root.onclick = () => this.claim(true);
    this.claim(true);
  }

  /** JupyterLab before 4.1 hears a key before the board does, unless it is told not to. */
  claim(areOurs) {
    this.owner.root.toggleAttribute("data-lm-suppress-shortcuts", areOurs);
  }

  onKey(event) {
    const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
    const runsCell = key === "Enter" && (ctrlKey || metaKey || altKey || shiftKey);
    const mayRunCell = runsCell || key === "Shift";
    const isShortcut = mayRunCell ? !this.owner.hasMoves : ctrlKey || metaKey || altKey;
    this.claim(!isShortcut);
    if (isShortcut) return;
    event.stopPropagation(); // To the notebook, a stray "x" means to cut the cell.
    if (!runsCell && target.matches("select, textarea, [type=number]")) return;
    const name = key.length === 1 ? key.toLowerCase() : key;
    const action = runsCell ? () => this.owner.tell(NOT_RUN) : this.actionOf(name, event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  actionOf(key, { target, repeat }) {
    const { mode, buttons, ball, turns } = this.owner.view;
    const button = Object.keys(buttons).find((name) => BUTTONS[name][1] === key);
    if (button) return () => this.owner.press(button);
    if (mode === "replay") {
      return { Home: () => this.owner.go(0), End: () => this.owner.go(turns) }[key];
    }
    if (key === "b" || Object.hasOwn(STEPS, key)) {
      return () => {
        this.board.focus({ preventScroll: true });
        this.moveCursor(key === "b" ? ball : this.neighbour(this.cursor ?? ball, STEPS[key]));
      };
    }
    if ((key === "Enter" || key === " ") && target === this.board) {
      return () => repeat || (this.cursor ? this.owner.click(this.cursor) : this.moveCursor(ball));
    }
  }

  /** The targets come row by row, from the bottom. */
  neighbour(point, [up, right]) {
    const points = [...this.board.querySelectorAll("[data-point]")].map((own) => own.dataset.point);
    const [index, cols] = [points.indexOf(point), this.owner.sheet.cols];
    const col = (index % cols) + right;
    return (col >= 0 && col < cols && points[index + up * cols + right]) || point;
  }

  moveCursor(point) {
    this.cursor = point;
    this.owner.place.textContent = point ?? "";
    this.board.querySelector(".phutball-cursor")?.classList.remove("phutball-cursor");
    this.board.querySelector(`[data-point="${point}"]`)?.classList.add("phutball-cursor");
  }
}
