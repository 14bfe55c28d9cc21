// A board's list of games. The browser keeps a copy of each, which outlives the kernel and the cell.

const PREFIX = "phutball-game-";
const MOST_KEPT = 200;

/** The newest come first. A browser may refuse its storage, and then there are none. */
function keptGames() {
  try {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => ({ ...JSON.parse(localStorage[name]), key: name.slice(PREFIX.length) }))
      .sort((a, b) => b.time - a.time);
  } catch {
    return [];
  }
}

/** It returns whether the browser has the game. */
function keep({ key, about, record }) {
  try {
    const others = keptGames().filter((game) => game.key !== key);
    for (const old of others.slice(MOST_KEPT - 1)) localStorage.removeItem(PREFIX + old.key);
    localStorage.setItem(PREFIX + key, JSON.stringify({ about, record, time: Date.now() }));
    return true;
  } catch {
    return false;
  }
}

class Shelf {
  #written = new Map();
  isKept = true;

  /** `onChoice` is given a game, with its `index` if it is this board's own. */
  constructor(parent, onChoice) {
    this.select = add(parent, "select", "games", { ariaLabel: "Games" });
    this.select.onchange = () => onChoice(this.games.find(({ key }) => key === this.select.value));
  }

  show({ games = [], chosen, keeps }) {
    for (const game of keeps ? games : []) {
      if (game.about && this.#written.get(game.key) !== game.record) {
        this.isKept = keep(game);
        this.#written.set(game.key, game.record);
      }
    }
    const seen = new Set(games.map(({ record }) => record));
    const kept = (keeps ? keptGames() : []).filter(({ record }) => !seen.has(record) && seen.add(record));
    this.games = [...games.map((game, index) => ({ ...game, index })), ...kept];
    const when = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const own = games.map(({ key, label }) => [key, label]);
    const earlier = kept.map(({ key, time, about }) => [key, `${when(time)}: ${about}`]);
    refill(this.select, [own, earlier], () => {
      addOptions(this.select, own);
      if (kept.length) {
        addOptions(add(this.select, "optgroup", "", { label: "Kept by this browser" }), earlier);
      }
    });
    Object.assign(this.select, { value: chosen, hidden: this.games.length < 2 });
  }
}
