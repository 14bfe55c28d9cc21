// Shows the view that Python sends, and reports clicks. The rules live in Python alone.

// Each button's label, and the key that presses it.
const BUTTONS = {
  stop: ["Stop here", "s"],
  back: ["Back a hop", "Backspace"],
  hint: ["Hint", "h"],
  undo: ["Undo", "u"],
  redo: ["Redo", "r"],
  go: ["Go on", "g"],
  resign: ["Resign"],
  new: ["New game"],
  review: ["Review"],
  earlier: ["\u2190 Back", "ArrowLeft"],
  later: ["Forward \u2192", "ArrowRight"],
  blunder: ["Next blunder", "n"],
  return: ["Close review"],
};
// A double click presses any other button once.
const REPEATING = ["back", "undo", "redo", "earlier", "later", "blunder"];
const STEPS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const KEYS = {
  play:
    "Keys: the arrows move a cursor, B puts it on the ball, and Enter or Space clicks there. " +
    "S stops, Backspace takes back a hop, H hints, U undoes, R redoes and G goes on.",
  replay:
    "Keys: the left and right arrows, Home and End. In a review, N goes to the next blunder, " +
    'and the better move is purple and ends in "!".',
};
const SILENT = "The kernel has not answered. It is busy with a cell, or disconnected.";
const GONE = "Disconnected from its kernel. Run the cell again for a live board.";

function add(parent, tag, name, properties = {}) {
  const className = name && `phutball-${name}`;
  const element = Object.assign(document.createElement(tag), { className, ...properties });
  return parent.appendChild(element);
}

class Board {
  cursor = null;
  drawn = {};

  constructor(model, el) {
    this.model = model;
    this.connection = new Connection(model, el, this.show);
    this.root = add(el, "div", "widget");
    this.root.onkeydown = (event) => this.onKey(event);
    this.root.onkeyup = this.root.onclick = () => this.claimKeys(true);
    this.claimKeys(true);
    const main = add(this.root, "div", "main");
    this.board = add(main, "div", "board", { tabIndex: 0, role: "application" });
    this.board.onclick = (event) => this.onBoard(event);
    this.buildPanel(add(main, "div", "panel"));
    this.chart = add(this.root, "div", "chart", { onclick: (event) => this.onCurve(event) });
    this.curve = add(this.chart, "div", "curve");
    this.needle = add(this.chart, "div", "needle");
    model.on("change:view", this.show);
    model.on("change:_sheet", this.show);
    this.show();
    this.connection.send({ ready: true });
  }

  get view() {
    return this.model.get("view");
  }

  get sheet() {
    return this.model.get("_sheet");
  }

  buildPanel(panel) {
    this.heading = add(panel, "div", "heading");
    const row = add(panel, "div", "row");
    this.status = add(row, "div", "status");
    this.place = add(row, "div", "place", { ariaLive: "polite" });
    this.message = add(panel, "div", "message", { role: "status" });
    const controls = add(panel, "div", "controls");
    this.buttons = Object.entries(BUTTONS).map(([name, [textContent]]) => {
      const onclick = ({ detail }) => (detail < 2 || REPEATING.includes(name)) && this.press(name);
      return [name, add(controls, "button", "", { textContent, onclick })];
    });
    this.slider = add(panel, "input", "slider", { type: "range", min: 0, ariaLabel: "Turn" });
    this.slider.oninput = () => this.go(this.slider.valueAsNumber);
    const help = add(panel, "details", "help");
    add(help, "summary", "", { textContent: "Rules and keys" });
    this.help = add(help, "div", "");
    this.moves = add(panel, "ol", "moves", { ariaLabel: "Moves", tabIndex: -1 });
    this.moves.onclick = ({ target }) => target.value && this.go(target.value);
  }

  close() {
    this.connection.close();
    this.model.off("change:view", this.show);
    this.model.off("change:_sheet", this.show);
  }

  press(button) {
    // A step through a game may follow one that has not been answered yet.
    const isStep = this.view.mode === "replay" && button in this.view.buttons;
    if (isStep || this.view.buttons[button]) this.connection.send({ button });
  }

  click(point) {
    if (point && this.view.mode === "play" && !this.view.busy) this.connection.send({ point });
  }

  go(turn) {
    if (this.view.mode === "replay") this.connection.send({ turn });
  }

  onBoard({ target, detail }) {
    // The board's shapes are replaced at each view, so the focus must not rest on them.
    this.board.focus({ preventScroll: true });
    this.moveCursor(null);
    if (detail < 2) this.click(target.dataset.point);
  }

  onCurve({ clientX }) {
    const [{ left, width }, [from, to]] = [this.chart.getBoundingClientRect(), this.sheet.span];
    this.board.focus({ preventScroll: true });
    this.go(Math.round((((clientX - left) / width - from) / (to - from)) * this.view.turns));
  }

  /** JupyterLab before 4.1 hears a key before the board does, unless it is told not to. */
  claimKeys(areOurs) {
    this.root.toggleAttribute("data-lm-suppress-shortcuts", areOurs);
  }

  onKey(event) {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    const runsCell = shiftKey && ["Shift", "Enter"].includes(key);
    const isShortcut = ctrlKey || metaKey || altKey || runsCell;
    this.claimKeys(!isShortcut);
    if (isShortcut) return;
    event.stopPropagation(); // To the notebook, a stray "x" means to cut the cell.
    const action = this.actionOf(key.length === 1 ? key.toLowerCase() : key, event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  actionOf(key, { target, repeat }) {
    const { mode, buttons, ball, turns } = this.view;
    const button = Object.keys(buttons).find((name) => BUTTONS[name][1] === key);
    if (button) return () => this.press(button);
    if (mode === "replay") return { Home: () => this.go(0), End: () => this.go(turns) }[key];
    if (key === "b" || Object.hasOwn(STEPS, key)) {
      return () => {
        this.board.focus({ preventScroll: true });
        this.moveCursor(key === "b" ? ball : this.neighbour(this.cursor ?? ball, STEPS[key]));
      };
    }
    if ((key === "Enter" || key === " ") && target === this.board) {
      return () => repeat || (this.cursor ? this.click(this.cursor) : this.moveCursor(ball));
    }
  }

  /** The targets come row by row, from the bottom. */
  neighbour(point, [up, right]) {
    const points = [...this.board.querySelectorAll("[data-point]")].map((own) => own.dataset.point);
    const [index, cols] = [points.indexOf(point), this.sheet.cols];
    const col = (index % cols) + right;
    return (col >= 0 && col < cols && points[index + up * cols + right]) || point;
  }

  moveCursor(point) {
    this.cursor = point;
    this.place.textContent = point ?? "";
    this.board.querySelector(".phutball-cursor")?.classList.remove("phutball-cursor");
    this.board.querySelector(`[data-point="${point}"]`)?.classList.add("phutball-cursor");
  }

  show = () => {
    const { view, sheet, connection } = this;
    const warning = connection.isGone ? GONE : connection.isSilent && !view.busy ? SILENT : "";
    if (sheet !== this.drawn.sheet) this.showSheet();
    if (view !== this.drawn.view || sheet !== this.drawn.sheet) this.showView();
    this.drawn = { view, sheet };
    this.root.dataset.state = warning ? "cut" : view.busy ? "busy" : "live";
    if (this.message.textContent !== (warning || view.message)) {
      this.message.textContent = warning || view.message;
    }
    // A button that was truly disabled would drop the focus, and JupyterLab would get the keys.
    for (const [name, button] of this.buttons) {
      if (document.activeElement === button && !(name in view.buttons)) this.board.focus();
      button.hidden = !(name in view.buttons);
      button.ariaDisabled = String(connection.isGone || !view.buttons[name]);
    }
    if (!connection.unanswered) this.slider.value = view.turn;
  };

  showSheet() {
    const { moves, first, curve } = this.sheet;
    this.moves.replaceChildren();
    moves.forEach((textContent, index) => {
      const item = add(this.moves, "li", "", { textContent, value: index + 1 });
      item.dataset.side = (index % 2 === 0) === (first === "red") ? "red" : "blue";
    });
    this.curve.innerHTML = curve; // Python escapes every word in its pictures.
    this.chart.hidden = !curve;
    this.root.classList.toggle("phutball-reviewing", Boolean(curve));
  }

  showView() {
    const { view, sheet } = this;
    if (view.mode !== this.drawn.view?.mode) {
      this.root.dataset.mode = view.mode;
      this.board.ariaLabel = `The board. ${KEYS[view.mode]}`;
      this.help.replaceChildren();
      for (const textContent of [...sheet.rules, KEYS[view.mode]]) {
        add(this.help, "p", "", { textContent });
      }
    }
    this.board.innerHTML = view.svg;
    this.moveCursor(view.mode === "play" ? this.cursor : null);
    this.heading.textContent = view.heading;
    this.status.textContent = view.status;
    this.status.dataset.side = view.side;
    Object.assign(this.slider, { hidden: view.mode !== "replay", max: view.turns ?? 0 });
    if (sheet.curve) {
      const [from, to] = sheet.span;
      this.needle.style.left = `${100 * (from + ((to - from) * view.turn) / view.turns)}%`;
    }
    this.moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = this.moves.children[view.turn - 1];
    current?.setAttribute("aria-current", "step");
    this.moves.scrollTop = (current?.offsetTop ?? 0) - this.moves.clientHeight / 2;
  }
}

function render({ model, el }) {
  const board = new Board(model, el);
  return () => board.close();
}

export default { render };
