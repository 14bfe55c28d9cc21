// A board's link to its kernel. Python joins the scripts of this folder, since a widget is one module.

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
    // Only Jupyter has these signals, which tell of a kernel that has crashed or been shut down.
    this.kernel = model.widget_manager?.kernel;
    this.kernel?.statusChanged?.connect(this.#onStatus);
    this.kernel?.disposed?.connect(this.#lose);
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
    this.kernel?.statusChanged?.disconnect(this.#onStatus);
    this.kernel?.disposed?.disconnect(this.#lose);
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
