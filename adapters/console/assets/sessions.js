import { call } from "./api.js";
import { badge, make } from "./dom.js";
import { emptyState } from "./icons.js";
import { Ledger } from "./ledger.js";
import { running } from "./time.js";
import { agentWords, revealed } from "./untrusted.js";

/** @import { Session, Taint, View } from "./types.js" */

/**
 * @param {string} label
 * @param {Taint | null} taint
 */
function leg(label, taint) {
  return taint && make("p", { class: "leg" }, `${label}: the session `, agentWords(taint.cause));
}

/** @param {Session} session */
function sessionRow(session) {
  const share = Math.round((100 * session.external) / session.total);
  const facts = make(
    "p",
    { class: "meta" },
    badge(session.agent),
    session.unattended && badge("unattended", "info"),
    make("span", {}, `session ${session.id}`),
    session.parent && make("span", {}, `child of ${session.parent}`),
    session.total > 0 && make("span", {}, `${share}% of what it read is external`),
    make("span", {}, "opened ", running(session.opened, "ago")),
  );
  const subject = session.command || (session.parent ? "A delegate" : "A conversation");
  return make(
    "li",
    {},
    make(
      "div",
      {},
      make("p", { class: "subject" }, revealed(subject)),
      facts,
      leg("Private data", session.taint),
      leg("Untrusted content", session.untrusted),
    ),
    session.taint ? badge("tainted", "warn") : badge("clean", "good"),
  );
}

/** @type {Ledger<Session>} */
const ledger = new Ledger({
  title: "Sessions",
  lead: "The sandboxes and conversations that are open now, and what each has seen.",
  empty: emptyState(
    "terminal",
    "No session is open",
    "Start an agent in a sandbox with ",
    make("code", {}, "tipstaff run -- COMMAND"),
  ),
  keyOf: (session) => JSON.stringify(session),
  create: sessionRow,
});

/** @type {View} */
export const sessionsView = {
  name: "sessions",
  title: "Sessions",
  element: ledger.element,
  refresh: async () => ledger.show((await call("sessions", {})).items),
  keys: {},
};
