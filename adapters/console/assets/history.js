// The log, newest first. The daemon does the filtering, a bounded stretch at a time.
import { call } from "./api.js";
import { dialog, toastFailure } from "./dialogs.js";
import { Rows, badge, make } from "./dom.js";
import { indentedJson } from "./formats.js";
import { emptyState, icon } from "./icons.js";
import { clockTime } from "./time.js";
import { portioned, revealed } from "./untrusted.js";

/** @import { Entry, View } from "./types.js" */
/** @typedef {Entry & {key: number}} Line */

const MOST_LINES = 500;
const TYPING_MS = 150;
/** A search that finds nothing stops after this many stretches, until it is told to go on. */
const STRETCHES = 25;

/** @type {Record<string, "good" | "warn" | "bad" | "info">} */
const TONES = { allowed: "good", approved: "good", denied: "bad", asked: "info", taint: "warn" };
const ACTIVITY = ["allowed", "denied", "asked", "approved", "lapsed", "grant", "taint"];
const FILTERS = {
  Activity: ACTIVITY,
  Allowed: ["allowed", "approved"],
  Denied: ["denied", "lapsed"],
  Asked: ["asked"],
  Grants: ["grant"],
  Taint: ["taint"],
  "Every record": [...ACTIVITY, "record"],
};

let linesMade = 0;

/** What has been found for one filter. A reply to an earlier filter lands in an earlier one. */
class Search {
  /** @type {Line[]} */
  lines = [];
  looked = false;
  /** The newest record that was looked at. */
  newest = 0;
  /** Where to look for older lines, or zero when there are none. */
  resume = 0;
  /** Where the oldest records went, if any have left the log. */
  archived = "";
  #turn = Promise.resolve();

  /** @param {{kinds: string[], words: string[]}} filter */
  constructor(filter) {
    this.filter = filter;
  }

  /** @param {{after?: number, before?: number}} bounds */
  async #look(bounds) {
    const page = await call("history", { ...this.filter, ...bounds });
    this.archived = page.archived;
    return { ...page, lines: page.items.map((entry) => ({ ...entry, key: ++linesMade })) };
  }

  /** @param {() => Promise<void>} step */
  #inTurn(step) {
    return (this.#turn = this.#turn.then(step, step));
  }

  newer() {
    return this.#inTurn(async () => {
      const first = !this.looked;
      const page = await this.#look({ after: this.newest });
      this.newest = page.newest;
      this.looked = true;

      // With more than one look holds, the list starts afresh rather than have a gap in it.
      if (page.resume !== 0) [this.lines, this.resume] = [[], page.resume];
      const all = [...page.lines, ...this.lines];
      const cut = all.at(MOST_LINES)?.seq;
      this.lines = cut ? all.filter((line) => line.seq > cut) : all;
      if (cut) this.resume = cut + 1;
      if (first && this.lines.length === 0) await this.#dig();
    });
  }

  older() {
    return this.#inTurn(() => this.#dig());
  }

  async #dig() {
    for (let looks = 0; looks < STRETCHES && this.resume !== 0 && this === search; ++looks) {
      const page = await this.#look({ before: this.resume });
      this.resume = page.resume;
      this.lines = [...this.lines, ...page.lines].slice(-MOST_LINES);
      if (page.lines.length > 0) return;
    }
  }
}

let search = new Search({ kinds: ACTIVITY, words: [] });
let paused = false;
let typing = 0;

/** @param {Entry} entry */
async function showRecord({ seq }) {
  try {
    const { json } = await call("record", { seq });
    dialog(`Record ${seq}`, portioned(indentedJson(json)));
  } catch (error) {
    toastFailure("read the record", error);
  }
}

/** @param {Line} line */
function lineRow(line) {
  const what = make(
    "span",
    { class: "what" },
    make("span", { class: "subject" }, revealed(line.title)),
    make("span", { class: "note" }, revealed(line.note.replaceAll("\n", "; "))),
  );
  return make(
    "button",
    { class: "line", click: () => showRecord(line) },
    clockTime(line.time),
    badge(line.kind, TONES[line.kind]),
    what,
    make("span", { class: "agent" }, line.agent),
  );
}

/** @type {Rows<Line>} */
const rows = new Rows(make("div"), (line) => String(line.key), lineRow);
const older = make(
  "button",
  { class: "more", hidden: true, click: showOlder },
  "Look further back",
);
const sheet = make("div", { class: "sheet" }, rows.parent, older);
const archived = make("p", { class: "archived", hidden: true });
const nothing = emptyState(
  "search",
  "Nothing matches",
  "What agents do and what you answer appears here as it happens.",
);
const pauseButton = make("button", { class: "button", click: () => setPaused(!paused) }, "Pause");
const words = make("input", {
  type: "search",
  placeholder: "Host, tool, agent or id",
  "aria-label": "Filter",
});
const chips = Object.entries(FILTERS).map(([name, kinds]) =>
  make("button", { class: "chip", click: () => restart(kinds) }, name),
);

function draw() {
  rows.show(search.lines);
  older.hidden = search.resume === 0;
  sheet.hidden = search.lines.length === 0 && older.hidden;
  nothing.hidden = !sheet.hidden || !search.looked;
  archived.hidden = search.archived === "" || search.resume !== 0;
  archived.textContent = `Not shown: ${search.archived}.`;
  Object.values(FILTERS).forEach((kinds, at) => {
    chips[at].ariaPressed = String(kinds === search.filter.kinds);
  });
}

/** @param {Promise<void>} work */
function drawAfter(work) {
  work.then(draw, (error) => toastFailure("read the history", error));
}

/** @param {string[]} kinds */
function restart(kinds) {
  search = new Search({ kinds, words: words.value.split(/\s+/).filter(Boolean) });
  paused = false;
  pauseButton.textContent = "Pause";
  drawAfter(search.newer());
}

/** @param {boolean} wanted */
function setPaused(wanted) {
  if (!wanted) return restart(search.filter.kinds);
  paused = true;
  pauseButton.textContent = "Resume";
}

/** New lines would push the old ones out again. */
function showOlder() {
  setPaused(true);
  drawAfter(search.older());
}

words.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => restart(search.filter.kinds), TYPING_MS);
};
words.addEventListener("keydown", (event) => event.key === "Enter" && words.blur());

/** @type {View} */
export const historyView = {
  name: "history",
  title: "History",
  element: make(
    "div",
    { class: "page" },
    make(
      "header",
      {},
      make("h2", {}, "History"),
      make("p", {}, "Every decision, from the log. Choose a line to see its record."),
    ),
    make(
      "div",
      { class: "filters" },
      make("label", { class: "search" }, icon("search"), words),
      ...chips,
      pauseButton,
    ),
    sheet,
    nothing,
    archived,
  ),
  async refresh() {
    if (!paused) await search.newer();
    draw();
  },
  keys: { "/": () => words.focus() },
};
