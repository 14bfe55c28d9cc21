// Shows the view that Python sends, and reports clicks. The rules live in Python alone.

const LABELS = { stop: "Stop here", back: "Take back hop", undo: "Undo", hint: "Hint" };

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function playControls(model, board, controls) {
  board.addEventListener("click", ({ target }) => {
    if (target.dataset.point) model.send({ point: target.dataset.point });
  });
  const buttons = Object.entries(LABELS).map(([button, textContent]) => [
    button,
    add(controls, "button", { textContent, onclick: () => model.send({ button }) }),
  ]);
  return (view) => buttons.forEach(([name, button]) => (button.disabled = !view.buttons[name]));
}

function replayControls(model, root, controls) {
  const go = (turn) => {
    model.set("turn", Math.max(0, Math.min(turn, model.get("view").turns)));
    model.save_changes();
  };
  const by = (turns) => () => go(model.get("turn") + turns);
  add(controls, "button", { textContent: "\u2190", ariaLabel: "Back", onclick: by(-1) });
  const slider = add(controls, "input", { type: "range", min: 0, ariaLabel: "Turn" });
  add(controls, "button", { textContent: "\u2192", ariaLabel: "Forward", onclick: by(1) });
  slider.oninput = () => go(slider.valueAsNumber);

  const keys = { ArrowLeft: by(-1), ArrowRight: by(1), Home: by(-Infinity), End: by(Infinity) };
  root.tabIndex = 0;
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the keys for itself.
  root.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  });
  // The board's shapes are replaced at each turn, so the focus must not rest on them.
  root.firstChild.addEventListener("click", () => root.focus({ preventScroll: true }));
  return (view) => Object.assign(slider, { max: view.turns, value: model.get("turn") });
}

function render({ model, el }) {
  const root = add(el, "div", { className: "phutball" });
  const board = add(root, "div", { className: "phutball-board" });
  const controls = add(root, "div", { className: "phutball-controls" });
  const message = add(root, "div", { className: "phutball-message", role: "status" });
  const showControls = model.get("view").buttons
    ? playControls(model, board, controls)
    : replayControls(model, root, controls);

  const show = () => {
    const view = model.get("view");
    board.innerHTML = view.svg; // Python escapes every word in it.
    message.textContent = view.message;
    showControls(view);
  };
  model.on("change:view", show);
  show();
  return () => model.off("change:view", show);
}

export default { render };
