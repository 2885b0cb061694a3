// Shows what an agent wrote so that it can hide nothing, and cannot pass for Tipstaff's own words.
import { counted, make } from "./dom.js";

/** How many characters are drawn at a time. */
const PORTION = 20_000;

// A stretch of blanks that would push the rest out of view; or one character that is drawn as
// nothing, passes for a space, reorders its neighbours, or stands for a byte that was not text.
const HIDING =
  /([ \t\n]{120,}|\n(?:[ \t]*\n){4,})|(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\ufffd]/gu;

/** @param {RegExpMatchArray} match */
function markFor([found, blanks]) {
  const code = (found.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  const label = blanks ? counted(blanks.length, "blank") : `U+${code}`;
  return make("mark", { class: "hidden-character", title: "You would not have seen this" }, label);
}

/** @param {string} text */
export function revealed(text) {
  const shown = document.createDocumentFragment();
  let done = 0;
  for (const match of text.matchAll(HIDING)) {
    shown.append(text.slice(done, match.index), markFor(match));
    done = match.index + match[0].length;
  }
  shown.append(text.slice(done));
  return shown;
}

/**
 * A few words of an agent's, among Tipstaff's.
 * @param {string} text
 */
export function agentWords(text) {
  return make(
    "span",
    { class: "agent-words", title: "The agent may have written this" },
    revealed(text),
  );
}

/**
 * Text of any length, drawn a portion at a time. It says how much is still to come.
 * @param {string} text
 */
export function portioned(text) {
  const shown = make("pre");
  const more = make("button", { class: "more", type: "button", click: draw });
  let done = 0;

  function draw() {
    const splitsPair = (text.codePointAt(done + PORTION - 1) ?? 0) > 0xffff;
    const end = done + PORTION + (splitsPair ? 1 : 0);
    shown.append(revealed(text.slice(done, end)));
    done = end;

    more.hidden = done >= text.length;
    more.textContent = `Show more: ${counted(text.length - done, "character")} not shown yet`;
  }

  draw();
  return make("div", { class: "portioned" }, shown, more);
}

/**
 * @param {string} caption
 * @param {string} text
 */
export function agentBlock(caption, text) {
  const origin = make("span", { class: "origin" }, "written by the agent");
  return make(
    "figure",
    { class: "agent-block" },
    make("figcaption", {}, make("span", {}, caption), origin),
    portioned(text),
  );
}
