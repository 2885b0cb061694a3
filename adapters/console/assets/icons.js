import { make } from "./dom.js";

const STROKES = {
  back: "M15 5l-7 7 7 7",
  bell: "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M12 7v5l3 2",
  key: "M8 11a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M11.5 12.5L20 4M16.5 7.5l3 3",
  keyboard: "M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14h8",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M9 12h10",
  reload: "M19 12a7 7 0 1 1-2.5-5.4M17 3v4h-4",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  terminal: "M3 5h18v14H3zM7 10l3 2-3 2M13 15h4",
  theme: "M20 14a8.5 8.5 0 1 1-10-10a7 7 0 0 0 10 10z",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
};

/** @typedef {keyof typeof STROKES} IconName */

/** @param {IconName} name */
export function icon(name) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(space, "path")).setAttribute("d", STROKES[name]);
  return svg;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {EventListener} click
 */
export function iconButton(name, label, click) {
  return make("button", { class: "tool", title: label, "aria-label": label, click }, icon(name));
}

/**
 * What stands in for a list with nothing in it.
 * @param {IconName} name
 * @param {string} heading
 * @param {...import("./dom.js").Child} advice
 */
export function emptyState(name, heading, ...advice) {
  return make(
    "div",
    { class: "empty" },
    make("div", { class: "emblem" }, icon(name)),
    make("h2", {}, heading),
    make("p", {}, ...advice),
  );
}
