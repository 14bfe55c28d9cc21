// The bar that chooses among the games of a dataset.

class Browser {
  constructor(parent, send) {
    this.bar = add(parent, "div", "browser");
    const filters = add(this.bar, "span", "", { textContent: "Games" });
    const onchange = () => send({ player: this.player.value, result: this.result.value });
    this.player = add(filters, "select", "", { ariaLabel: "Player", onchange });
    this.result = add(filters, "select", "", { ariaLabel: "Result", onchange });
    this.steps = add(this.bar, "span", "");
    this.place = add(this.steps, "input", "", { type: "number", min: 1, ariaLabel: "Game" });
    this.place.onchange = () => send({ place: Math.round(this.place.valueAsNumber) || 1 });
    this.count = add(this.steps, "span", "count");
  }

  show(browser) {
    this.bar.hidden = !browser;
    if (!browser) return;
    refill(this.player, browser.players, () => addOptions(this.player, browser.players));
    refill(this.result, browser.results, () => addOptions(this.result, browser.results));
    [this.player.value, this.result.value] = [browser.player, browser.result];
    Object.assign(this.place, { max: browser.count, value: browser.place });
    this.count.textContent = `of ${browser.count.toLocaleString("en")}`;
  }
}
