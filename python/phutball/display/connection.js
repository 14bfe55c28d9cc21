// A board's link to its kernel. Python puts this before widget.js, since a widget is one module.

const ENDINGS = ["restarting", "autorestarting", "terminating", "dead"];
const PATIENCE_MS = 1500;

/** Sends messages to Python, and knows whether they are being answered. */
class Connection {
  #timer;
  unanswered = 0;
  isSilent = false;

  constructor(model, el, onChange) {
    Object.assign(this, { model, onChange });
    // Jupyter sets this class on a widget that is shown from a saved state.
    this.isGone = el.classList.contains("jupyter-widgets-disconnected");
    // Only JupyterLab has this signal, and only it tells of a kernel that has crashed.
    this.statuses = model.widget_manager?.kernel?.statusChanged;
    this.statuses?.connect(this.#onStatus);
    model.on("comm_live_update", this.#lose);
    model.on("msg:custom", this.#hear);
  }

  send(message) {
    if (this.isGone) return;
    this.unanswered += 1;
    this.#timer ??= setTimeout(() => this.#set(true), PATIENCE_MS);
    this.model.send({ seen: this.model.get("view").number, ...message });
  }

  close() {
    clearTimeout(this.#timer);
    this.statuses?.disconnect(this.#onStatus);
    this.model.off("comm_live_update", this.#lose);
    this.model.off("msg:custom", this.#hear);
  }

  #onStatus = (_kernel, status) => ENDINGS.includes(status) && this.#lose();

  #lose = () => {
    this.isGone = true;
    this.onChange();
  };

  #hear = () => {
    this.#timer = clearTimeout(this.#timer);
    this.unanswered = Math.max(this.unanswered - 1, 0);
    this.#set(false);
  };

  #set(isSilent) {
    this.isSilent = isSilent;
    this.onChange();
  }
}
