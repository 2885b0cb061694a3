// The frame around the views.
import { logOut, otherTabs } from "./api.js";
import { browserView } from "./browser.js";
import { toast, toastFailure, toasts } from "./dialogs.js";
import { fill, make } from "./dom.js";
import { grantsView } from "./grants.js";
import { historyView } from "./history.js";
import { icon, iconButton } from "./icons.js";
import { listenForKeys, showShortcuts } from "./keys.js";
import { follow, nudge } from "./live.js";
import { enter } from "./login.js";
import { notifyButton } from "./notify.js";
import { questionCount, questionsView } from "./questions.js";
import { sessionsView } from "./sessions.js";
import { themeButton } from "./theme.js";

/** @import { Link } from "./live.js" */
/** @import { Greeting, View } from "./types.js" */

const LINK_WORDS = { live: "Live", lost: "Reconnecting", outage: "Refusing everything" };

const views = [questionsView, grantsView, sessionsView, historyView, browserView];
const main = make("main");
const linkState = make("span", { class: "link-state" }, "Connecting");
const banner = make("div", { class: "banner", role: "alert", hidden: true });
const tabs = views.map((view) =>
  make("a", { href: `#${view.name}` }, view.title, view === questionsView && questionCount),
);

function viewInFront() {
  return views.find((view) => location.hash === `#${view.name}`) ?? questionsView;
}

function showView() {
  const front = viewInFront();
  views.forEach((view, at) => (tabs[at].ariaCurrent = view === front ? "page" : null));
  fill(main, front.element);
  front.shown?.();
  nudge();
}

/**
 * @param {Link} link
 * @param {string} cause
 */
function showLink(link, cause) {
  if (link === "live" && linkState.dataset.link === "live") return;
  if (link === "live" && main.inert) toast("Connected again");

  linkState.dataset.link = link;
  linkState.textContent = LINK_WORDS[link];
  main.inert = link !== "live";
  banner.hidden = link === "live";

  const words =
    link === "lost"
      ? `Reconnecting: ${cause}. Any tipstaff command starts the daemon again.`
      : `Tipstaff cannot write its log, so it refuses everything: ${cause}`;
  if (banner.textContent !== words) fill(banner, icon("warning"), words);
}

async function leave() {
  try {
    await logOut();
    location.reload();
  } catch (error) {
    toastFailure("log out", error);
  }
}

/** @param {Greeting} greeting */
function header({ identity }) {
  const logo = make("img", { src: "/icon.svg", alt: "", width: "26", height: "26" });
  const help = iconButton("keyboard", "Keyboard shortcuts", showShortcuts);
  help.classList.add("wide-only");
  return make(
    "header",
    { class: "top" },
    make("h1", {}, logo, "Tipstaff"),
    make("nav", {}, ...tabs),
    make(
      "div",
      { class: "tools" },
      linkState,
      notifyButton,
      themeButton,
      help,
      identity
        ? make("span", { class: "identity" }, identity)
        : iconButton("leave", "Log out", leave),
    ),
  );
}

/** @returns {View["keys"]} */
function keysInForce() {
  const goTo = views.map((view, at) => [String(at + 1), () => (location.hash = view.name)]);
  return {
    ...Object.fromEntries(goTo),
    "?": showShortcuts,
    ...(!main.inert && viewInFront().keys),
  };
}

// A new link that is pasted into this tab changes only the fragment.
addEventListener("hashchange", () => {
  if (location.hash.startsWith("#login=")) location.reload();
  else showView();
});

const greeting = await enter();
if (greeting) {
  fill(document.body, header(greeting), banner, main, toasts);
  showView();
  listenForKeys(keysInForce);
  otherTabs.onmessage = nudge;

  await follow(() => [...new Set([questionsView, viewInFront()])], showLink);
  location.reload();
}
