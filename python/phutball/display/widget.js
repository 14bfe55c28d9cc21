// Shows the view that Python sends, and reports clicks. The rules live in Python alone.

// Each button's label, and the key that presses it.
const BUTTONS = {
  stop: ["Stop here", "s"],
  back: ["Back a hop", "Backspace"],
  hint: ["Hint", "h"],
  undo: ["Undo", "u"],
  redo: ["Redo", "r"],
  go: ["Go on", "g"],
  answer: ["Show answer"],
  skip: ["Next puzzle", "n"],
  resign: ["Resign"],
  red: ["Red resigns"],
  blue: ["Blue resigns"],
  new: ["New game"],
  line: ["Main line"],
  earlier: ["\u2190 Back", "ArrowLeft"],
  later: ["Forward \u2192", "ArrowRight"],
  review: ["Review"],
  blunder: ["Next blunder", "n"],
  defend: ["Try a defence"],
  return: ["Close review"],
  previous: ["Previous game", "ArrowUp"],
  next: ["Next game", "ArrowDown"],
};
const BROWSING = ["previous", "next"];
// A double click presses any other button once.
const REPEATING = ["back", "undo", "redo", "earlier", "later", "blunder", ...BROWSING];
const CURVE_KEY = "Red's chances, turn by turn. Each dot is a blunder, marked ?? among the moves.";
const SILENT = "The kernel has not answered. It is busy with a cell, or disconnected.";
const GONE = "Disconnected from its kernel.";
const TO_GO_ON = "To go on, copy the record below and give it to display.play.";
const ALSO_KEPT = "A new board in this browser also lists the game.";
const NOT_PLAYED = "Clicks that began while the board was busy are not played. Pause, then click.";
// A pause this long ends a run of clicks.
const PAUSE_MS = 700;
const NOTICE_MS = 4000;

class Board {
  drawn = {};
  notice = "";
  run = { last: -Infinity, isIgnored: false };

  constructor(model, el) {
    this.model = model;
    this.connection = new Connection(model, el, this.show);
    // A click anywhere in it must leave the focus there, or the notebook would get the keys.
    this.root = add(add(el, "div", "room"), "div", "widget", { tabIndex: -1 });
    this.browser = new Browser(this.root, (message) => this.connection.send(message));
    const main = add(this.root, "div", "main");
    this.board = add(main, "div", "board", { tabIndex: 0, role: "application" });
    this.board.onclick = (event) => this.onBoard(event);
    const panel = add(main, "div", "panel");
    this.buildControls(add(panel, "div", "upper"));
    this.buildLists(add(panel, "div", "lower"));
    this.chart = add(this.root, "div", "chart");
    this.curve = add(this.chart, "div", "curve", { onclick: (event) => this.onCurve(event) });
    this.drawing = add(this.curve, "div", "");
    this.needle = add(this.curve, "div", "needle");
    add(this.chart, "div", "key", { textContent: CURVE_KEY });
    this.keyboard = new Keyboard(this);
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

  /** Whether running its cell again would clear anything that a person has played. */
  get hasMoves() {
    return Boolean(this.view.games?.some(({ about }) => about));
  }

  buildControls(panel) {
    this.heading = add(panel, "div", "heading");
    this.summary = add(panel, "div", "summary");
    const row = add(panel, "div", "row");
    this.status = add(row, "div", "status");
    this.place = add(row, "div", "place", { ariaLive: "polite" });
    this.message = add(panel, "div", "message", { role: "status" });
    const controls = add(panel, "div", "controls");
    this.buttons = Object.entries(BUTTONS).map(([name, [textContent]]) => {
      const onclick = ({ detail }) => this.press(name, detail > 1 && !REPEATING.includes(name));
      const parent = BROWSING.includes(name) ? this.browser.steps : controls;
      return [name, add(parent, "button", "", { textContent, onclick })];
    });
  }

  buildLists(panel) {
    this.slider = add(panel, "input", "slider", { type: "range", min: 0, ariaLabel: "Turn" });
    this.slider.oninput = () => this.go(this.slider.valueAsNumber);
    this.comment = add(panel, "div", "comment", { role: "note" });
    this.shelf = new Shelf(panel, (game) => this.choose(game));
    const tabs = add(panel, "div", "tabs");
    this.moves = add(panel, "ol", "moves", { ariaLabel: "Moves", tabIndex: -1 });
    this.moves.onclick = ({ target }) => target.value && this.go(target.value);
    const saving = add(panel, "div", "saving");
    this.record = add(saving, "textarea", "", { readOnly: true, ariaLabel: "Record" });
    add(saving, "button", "", { textContent: "Copy", onclick: () => this.copy() });
    this.help = add(panel, "div", "help");
    const pages = { Moves: this.moves, Record: saving, "Rules and keys": this.help };
    this.tabs = Object.entries(pages).map(([textContent, page]) => {
      const onclick = () => this.openTab(textContent);
      return [add(tabs, "button", "", { textContent, onclick }), page];
    });
    this.openTab("Moves");
  }

  openTab(name) {
    for (const [tab, page] of this.tabs) {
      page.hidden = tab.textContent !== name;
      tab.ariaPressed = String(!page.hidden);
    }
  }

  /** A page that is not served securely has no clipboard, and leaves the text selected. */
  copy() {
    this.record.focus({ preventScroll: true });
    this.record.select();
    const copied = navigator.clipboard?.writeText(this.record.value) ?? Promise.reject();
    copied.then(
      () => this.tell("The record is copied."),
      () => this.tell("The record is selected, for you to copy."),
    );
  }

  tell(notice) {
    clearTimeout(this.noticeTimer);
    this.notice = notice;
    if (notice) this.noticeTimer = setTimeout(() => this.tell(""), NOTICE_MS);
    this.show();
  }

  close() {
    clearTimeout(this.noticeTimer);
    this.connection.close();
    this.model.off("change:view", this.show);
    this.model.off("change:_sheet", this.show);
  }

  /** Note a click. One in a run that began on a busy board was not meant for the board after it. */
  isMeant() {
    const [{ run, view }, now] = [this, performance.now()];
    run.isIgnored = view.busy || (run.isIgnored && now - run.last < PAUSE_MS);
    run.last = now;
    if (run.isIgnored && !view.busy) this.tell(NOT_PLAYED);
    return !run.isIgnored;
  }

  press(button, isRepeat = false) {
    const { mode, buttons, busy } = this.view;
    if (mode === "play" && !this.isMeant()) return;
    // A step through a game may follow one that has not been answered yet.
    const isStep = mode === "replay" && !busy && REPEATING.includes(button);
    if (!isRepeat && (isStep || buttons[button])) this.connection.send({ button });
  }

  click(point, isRepeat = false) {
    if (this.view.mode === "play" && this.isMeant() && point && !isRepeat) {
      this.connection.send({ point });
    }
  }

  choose({ index, record }) {
    if (this.connection.isGone) this.record.value = record;
    else this.connection.send(index === undefined ? { record } : { game: index });
  }

  go(turn) {
    if (this.view.mode === "replay") this.connection.send({ turn });
  }

  onBoard({ target, detail }) {
    // The board's shapes are replaced at each view, so the focus must not rest on them.
    this.board.focus({ preventScroll: true });
    this.keyboard.moveCursor(null);
    this.click(target.dataset.point, detail > 1);
  }

  onCurve({ clientX }) {
    const [{ left, width }, [from, to]] = [this.curve.getBoundingClientRect(), this.sheet.span];
    this.board.focus({ preventScroll: true });
    this.go(Math.round((((clientX - left) / width - from) / (to - from)) * this.view.turns));
  }

  show = () => {
    const { view, sheet, connection, drawn } = this;
    if (view.mode !== drawn.view?.mode || sheet !== drawn.sheet) this.showSheet();
    if (view !== drawn.view || sheet !== drawn.sheet) this.showView();
    if (connection.isGone && this.hasMoves && !drawn.isGone) this.openTab("Record");
    this.drawn = { view, sheet, isGone: connection.isGone };
    const { warning } = this;
    this.root.dataset.state = warning ? "cut" : view.busy ? "busy" : "live";
    setText(this.message, this.notice || warning || view.message);
    // A button that was truly disabled would drop the focus, and JupyterLab would get the keys.
    for (const [name, button] of this.buttons) {
      const isShown = name in view.buttons;
      if (!isShown && button.matches(":focus")) this.board.focus({ preventScroll: true });
      button.hidden = !isShown;
      button.ariaDisabled = String(connection.isGone || !view.buttons[name]);
    }
    if (!connection.unanswered) this.slider.value = view.turn;
  };

  get warning() {
    const { view, connection, shelf } = this;
    if (!connection.isGone) return connection.isSilent && !view.busy ? SILENT : "";
    if (!this.hasMoves) return `${GONE} Run the cell again for a live board.`;
    return [GONE, TO_GO_ON, view.keeps && shelf.isKept ? ALSO_KEPT : ""].join(" ");
  }

  showSheet() {
    const [{ moves, first, curve, rules }, { mode }] = [this.sheet, this.view];
    this.moves.replaceChildren();
    moves.forEach((textContent, index) => {
      const item = add(this.moves, "li", "", { textContent, value: index + 1 });
      item.dataset.side = (index % 2 === 0) === (first === "red") ? "red" : "blue";
    });
    this.drawing.innerHTML = curve; // Python escapes every word in its pictures.
    this.chart.hidden = !curve;
    this.root.classList.toggle("phutball-reviewing", Boolean(curve));
    this.root.dataset.mode = mode;
    this.board.ariaLabel = `The board. ${KEYS[mode]}`;
    showLines(this.help, [...rules, KEYS[mode]]);
  }

  showView() {
    const { view, sheet } = this;
    // Clicks that are still on their way were made while it was busy.
    if (view.busy && this.connection.unanswered) this.run.isIgnored = true;
    this.notice = "";
    this.board.innerHTML = view.svg;
    this.keyboard.moveCursor(view.mode === "play" ? this.keyboard.cursor : null);
    showLines(this.heading, view.heading);
    setText(this.summary, view.summary ?? "");
    setText(this.comment, view.comment ?? "");
    this.status.textContent = view.status;
    this.status.dataset.side = view.side;
    this.record.value = view.record;
    this.shelf.show(view);
    this.browser.show(view.browser);
    this.root.classList.toggle("phutball-browsing", Boolean(view.browser));
    Object.assign(this.slider, { hidden: view.mode !== "replay", max: view.turns ?? 0 });
    if (sheet.curve) {
      const [from, to] = sheet.span;
      this.needle.style.left = `${100 * (from + ((to - from) * view.turn) / view.turns)}%`;
    }
    this.moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = this.moves.children[view.turn - 1];
    current?.setAttribute("aria-current", "step");
    // A board that is drawn for the first time may not be on the page yet.
    requestAnimationFrame(() => {
      this.moves.scrollTop = (current?.offsetTop ?? 0) - this.moves.clientHeight / 2;
    });
  }
}

function render({ model, el }) {
  const board = new Board(model, el);
  return () => board.close();
}

export default { render };
