import { dialog } from "./dialogs.js";
import { make } from "./dom.js";

/** @type {[string[], string][]} */
const SHORTCUTS = [
  [["j", "k"], "Next or previous question"],
  [["o"], "Allow once"],
  [["t", "s"], "Allow for this task, or this session"],
  [["h", "y"], "Allow for an hour, or a day"],
  [["d"], "Deny"],
  [["D"], "Deny the whole group"],
  [["1", "2", "3", "4", "5"], "Questions, grants, sessions, history, browser"],
  [["/"], "Filter the history"],
  [["?"], "This list"],
];

export function showShortcuts() {
  const rows = SHORTCUTS.flatMap(([keys, meaning]) => [
    make("dt", {}, ...keys.map((key) => make("kbd", {}, key))),
    make("dd", {}, meaning),
  ]);
  dialog("Keyboard", make("dl", { class: "shortcuts" }, ...rows));
}

/** @param {() => import("./types.js").View["keys"]} bindings Those in force. */
export function listenForKeys(bindings) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof HTMLInputElement ? event.target : null;
    if (event.key === "Escape") typing?.blur();

    const chord = event.ctrlKey || event.metaKey || event.altKey;
    if (typing || chord || document.querySelector("dialog[open]")) return;

    const act = bindings()[event.key];
    if (!act) return;
    event.preventDefault();
    act(event);
  });
}
