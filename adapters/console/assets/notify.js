// Desktop notifications. There is one at a time, and it goes when its questions do.
import { toast } from "./dialogs.js";
import { counted } from "./dom.js";
import { iconButton } from "./icons.js";
import { isLeading } from "./live.js";

/** @import { Question } from "./types.js" */

/** A flood of questions must not be a flood of notifications. */
const QUIET_MS = 5000;

/** @type {Notification | undefined} */
let showing;
let lastShown = -Infinity;

function enabled() {
  const permitted = "Notification" in window && Notification.permission === "granted";
  return permitted && localStorage.getItem("notify") !== "off";
}

async function toggle() {
  const wanted = !enabled();
  localStorage.setItem("notify", wanted ? "on" : "off");
  if (wanted && "Notification" in window) await Notification.requestPermission();

  notifyButton.ariaPressed = String(enabled());
  if (wanted && !enabled()) toast("The browser does not allow this page to notify you", true);
  else toast(`Notifications are ${wanted ? "on" : "off"}`);
}

export const notifyButton = iconButton("bell", "Desktop notifications", toggle);
notifyButton.ariaPressed = String(enabled());

/**
 * @param {Question[]} fresh
 * @param {number} waiting
 */
export function announce(fresh, waiting) {
  if (waiting === 0) {
    showing?.close();
    lastShown = -Infinity;
  }
  if (fresh.length === 0 || !enabled() || !isLeading() || document.hasFocus()) return;

  const renotify = performance.now() - lastShown > QUIET_MS;
  if (renotify) lastShown = performance.now();

  const title =
    waiting === 1 ? `${fresh[0].agent} is asking` : `${counted(waiting, "question")} wait`;
  const options = { body: fresh[0].summary, tag: "questions", icon: "/icon.svg", renotify };
  try {
    showing = new Notification(title, options);
  } catch {
    return; // Phones let only a service worker notify.
  }
  showing.onclick = () => {
    location.hash = "questions";
    window.focus();
  };
}
