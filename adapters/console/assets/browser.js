// The live view of a guarded browser.
import { call, isRefusal } from "./api.js";
import { InputQueue, captureInput } from "./browser-input.js";
import { toastFailure } from "./dialogs.js";
import { fill, make } from "./dom.js";
import { emptyState, iconButton } from "./icons.js";
import { agentWords, revealed } from "./untrusted.js";

/** @import { Input } from "./browser-input.js" */
/** @import { BrowserState, Screen, View } from "./types.js" */

const IDLE_MS = 1000;
const LONGEST_LABEL = 40;

const queue = new InputQueue();
/** @type {Screen | null} */
let screen = null;
let chosen = "";
/** Whether this tab has taken the browser, and so must keep its hold alive even out of sight. */
let holding = false;
let following = false;

/** @param {Input} input */
function give(input) {
  if (!screen) return;
  holding ||= screen.login;
  queue.add(screen.id, input);
}

/** @param {"take" | "release"} change */
async function changeControl(change) {
  try {
    await queue.drained();
    await call(change, { id: screen?.id });
    holding = change === "take";
    if (holding) canvas.focus();
  } catch (error) {
    toastFailure(change === "take" ? "take control" : "hand back", error);
  }
}

const canvas = make("canvas", {
  tabindex: "0",
  role: "application",
  "aria-label": "The live page. Shift+Escape leaves it",
});
const browserChips = make("div", { class: "filters" });
const tabChips = make("div", { class: "tabs" });
const turn = make("p", { role: "status" });
const take = make(
  "button",
  { class: "button primary", click: () => changeControl("take") },
  "Take control",
);
const release = make(
  "button",
  { class: "button", click: () => changeControl("release") },
  "Hand back",
);

function logInPrivately() {
  holding = true;
  give({ kind: "login" });
  canvas.focus();
}
const logIn = make("button", { class: "button", click: logInPrivately }, "Log in privately");

const address = make("input", { "aria-label": "Address", spellcheck: "false" });
address.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const typed = address.value.trim();
  give({ kind: "visit", text: /^(\w+:\/\/|about:)/.test(typed) ? typed : `https://${typed}` });
  canvas.focus();
});

const dialogWords = make("p");
const dialogAnswer = make("input", { "aria-label": "Your answer, if it asks for one" });
/** @param {string} kind */
function answerDialog(kind) {
  give({ kind, text: dialogAnswer.value });
  dialogAnswer.value = "";
}
const pageDialog = make(
  "div",
  { class: "bar asking", hidden: true },
  dialogWords,
  dialogAnswer,
  make("button", { class: "button", click: () => answerDialog("dismiss") }, "Cancel"),
  make("button", { class: "button", click: () => answerDialog("accept") }, "OK"),
);

const sheet = make(
  "div",
  { class: "sheet screen", hidden: true },
  make("div", { class: "bar turn" }, turn, logIn, take, release),
  tabChips,
  make(
    "div",
    { class: "bar" },
    iconButton("back", "Back", () => give({ kind: "back" })),
    iconButton("reload", "Reload", () => give({ kind: "reload" })),
    address,
  ),
  pageDialog,
  canvas,
);
const empty = emptyState(
  "terminal",
  "No browser is running",
  "Start one for an agent with ",
  make("code", {}, "tipstaff browser"),
);
empty.hidden = true;
const element = make("div", { class: "page wide" }, browserChips, sheet, empty);

/**
 * Draws them anew only when they change, since a button that is replaced loses its click.
 * @param {HTMLElement} row
 * @param {{id: string, label: string}[]} items
 * @param {string} pressed
 * @param {(id: string) => void} choose
 */
function showChips(row, items, pressed, choose) {
  const key = JSON.stringify([items, pressed]);
  if (row.dataset.key === key) return;
  row.dataset.key = key;
  row.hidden = items.length < 2;

  const chips = items.map(({ id, label }) =>
    make(
      "button",
      { class: "chip", "aria-pressed": String(id === pressed), click: () => choose(id) },
      revealed(label.slice(0, LONGEST_LABEL)),
    ),
  );
  fill(row, ...chips);
}

/** @param {BrowserState} state */
function wordsFor({ agent, paused, held, login }) {
  if (login)
    return `Log in for ${agent}, then hand back. Check the address. It cannot see this tab.`;
  const warning = "Its scripts still run in this tab, so type no password here.";
  if (held) return `You have control. ${agent} is paused until you hand back. ${warning}`;
  if (paused) return `${agent} is paused until 30 s after your last input. ${warning}`;
  return `${agent} has the browser.`;
}

/** @param {string} picture JPEG, in base64. */
async function draw(picture) {
  const bytes = Uint8Array.from(atob(picture), (letter) => letter.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  canvas.dataset.drawn = "";
  image.close();
}

/** @param {Screen} latest */
async function showScreen(latest) {
  screen = latest;
  holding &&= latest.paused;
  sheet.dataset.paused = String(latest.paused);
  if (turn.textContent !== wordsFor(latest)) turn.textContent = wordsFor(latest);
  take.hidden = latest.held || latest.login;
  logIn.hidden = latest.login;
  release.hidden = !latest.paused;

  const tabs = latest.tabs.map(({ id, title, url }) => ({ id, label: title || url }));
  showChips(tabChips, tabs, latest.front, (id) => give({ kind: "tab", text: id }));
  if (document.activeElement !== address) {
    address.value = latest.tabs.find((tab) => tab.id === latest.front)?.url ?? "";
  }
  pageDialog.hidden = latest.dialog === undefined;
  fill(dialogWords, "The page says ", agentWords(latest.dialog ?? ""));
  if (latest.picture) await draw(latest.picture);
}

/** Whether there is a browser to show. */
async function chooseBrowser() {
  const { items } = await call("browsers", {});
  if (!items.some(({ id }) => id === chosen)) {
    chosen = (items.find((one) => one.login) ?? items.at(-1))?.id ?? "";
    holding = false;
  }
  const labels = items.map(({ id, agent }) => ({ id, label: `${agent} ${id.slice(0, 4)}` }));
  showChips(browserChips, labels, chosen, (id) => (chosen = id));
  sheet.hidden = !chosen;
  empty.hidden = Boolean(chosen);
  return Boolean(chosen);
}

/** Each call for the screen also tells the daemon that the console is still there. */
async function follow() {
  if (following) return;
  following = true;

  for (let listed = 0; holding || (element.isConnected && !document.hidden);) {
    try {
      if (Date.now() - listed > IDLE_MS && (await chooseBrowser())) listed = Date.now();
      if (chosen) {
        const seen = screen?.id === chosen ? screen.version : 0;
        await showScreen(await call("screen", { id: chosen, seen }));
        continue;
      }
    } catch (error) {
      // The frame reports a lost daemon, and an ended browser leaves the list.
      if (isRefusal(error, 401)) break;
    }
    listed = 0;
    await new Promise((resolve) => setTimeout(resolve, IDLE_MS));
  }
  following = false;
}

captureInput(canvas, give, () => Boolean(screen?.held));
document.addEventListener("visibilitychange", follow);

/** @type {View} */
export const browserView = {
  name: "browser",
  title: "Browser",
  element,
  refresh: async () => {},
  shown: follow,
  keys: {},
};
