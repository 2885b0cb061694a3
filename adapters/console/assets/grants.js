import { SCOPES } from "./answers.js";
import { call } from "./api.js";
import { toast, toastFailure } from "./dialogs.js";
import { badge, counted, make } from "./dom.js";
import { emptyState } from "./icons.js";
import { Ledger } from "./ledger.js";
import { running } from "./time.js";
import { revealed } from "./untrusted.js";

/** @import { Grant, View } from "./types.js" */

/** @param {Grant} grant */
async function revoke(grant) {
  try {
    await call("revoke", { id: grant.id });
    toast(`Revoked: ${grant.access}`);
  } catch (error) {
    toastFailure("revoke it", error);
  }
}

/** @param {Grant} grant */
function grantRow(grant) {
  const facts = make(
    "p",
    { class: "meta" },
    badge(grant.agent),
    badge(SCOPES[grant.scope].reach.replace("this", "one"), "good"),
    grant.tainted ? badge("even while tainted", "warn") : badge("while clean"),
    make("span", { class: "uses" }),
    running(grant.expires, "left"),
  );
  return make(
    "li",
    {},
    make("div", {}, make("p", { class: "subject" }, revealed(grant.access)), facts),
    make("button", { class: "button deny", click: () => revoke(grant) }, "Revoke"),
  );
}

/** @type {Ledger<Grant>} */
const ledger = new Ledger({
  title: "Grants",
  lead: "Answers that reach beyond one action. None lasts longer than a day.",
  empty: emptyState(
    "key",
    "No grant is in force",
    "Allow something for a task, a session, an hour or a day, and you can take it back here.",
  ),
  keyOf: (grant) => grant.id,
  create: grantRow,
  update: (grant, row) => row.querySelector(".uses")?.replaceChildren(counted(grant.uses, "use")),
});

/** @type {View} */
export const grantsView = {
  name: "grants",
  title: "Grants",
  element: ledger.element,
  refresh: async () => ledger.show((await call("grants", {})).items),
  keys: {},
};
