// The whole of an action, and why it is asked about.
import { counted, make } from "./dom.js";
import { indentedJson, readable, shellLine } from "./formats.js";
import { icon } from "./icons.js";
import { clockTime } from "./time.js";
import { agentBlock, agentWords } from "./untrusted.js";

/** @import { Child } from "./dom.js" */
/** @import { Detail, Taint } from "./types.js" */

/** @param {...Child} words */
function caution(...words) {
  return make("p", { class: "caution" }, icon("warning"), make("span", {}, ...words));
}

const ERASED = "has been erased or cannot be read, so you cannot see what you would allow.";

/** @param {Detail} detail */
function heldBody({ action: { size, unseen }, content }) {
  if (size === undefined) return [];

  const seen = counted(size, "byte");
  const rest =
    unseen && caution(`The body is unseen past its first ${seen}. An approval lets all of it out.`);
  if (content === null) return [rest, size > 0 && caution(`The body ${ERASED}`)];

  const { text, binary } = readable(content, Boolean(unseen));
  const caption = `${unseen ? "Start of the body" : "Body"} · ${seen}${binary ? " · not text" : ""}`;
  return [rest, agentBlock(caption, text)];
}

/** @param {Detail} detail */
function toolCall({ action, content }) {
  return [
    content === null
      ? caution(`What the tool was given ${ERASED}`)
      : agentBlock("Arguments", indentedJson(readable(content, false).text)),
    action.server && agentBlock("The tool’s server", action.server),
    action.note && agentBlock("The agent’s own account, which nothing has checked", action.note),
  ];
}

const SKILL_CAPTIONS = {
  finding: "What screening found",
  domain: "Hosts that the agent may reach, even with private data",
  server: "MCP servers that are registered",
  credential: "Secrets that the agent may use",
  install: "Commands that run in the agent’s sandbox",
  accepted: "Findings that a person has accepted",
  about: "The skill’s own account, which nothing has checked",
  folder: "Folder",
  content: "Hash of its files. An edit withdraws the approval",
};

/** @param {Detail["action"]["terms"]} terms */
function skillTerms(terms) {
  return Object.entries(SKILL_CAPTIONS).map(([label, caption]) => {
    const values = terms.filter((term) => term.label === label).map((term) => term.value);
    return values.length > 0 && agentBlock(caption, values.join("\n"));
  });
}

/** @param {string} name */
function subject(name) {
  return make("strong", {}, name);
}

/**
 * For each kind of question: the heading, and the action in full.
 * @type {Record<Detail["kind"], (detail: Detail) => {heading: Child[], whole: Child[]}>}
 */
const KINDS = {
  request: (detail) => ({
    heading: ["Send a request to ", subject(detail.group)],
    whole: [
      agentBlock("Request", `${detail.action.method} ${detail.action.url}`),
      detail.action.upgrade && caution("It asks to switch protocols, and can then send anything."),
      ...heldBody(detail),
    ],
  }),
  connection: ({ action }) => ({
    heading: ["Connect to ", subject(action.endpoint)],
    whole: [caution("This connection is not inspected. Tipstaff cannot see what it carries.")],
  }),
  secret: ({ action }) => ({
    heading: ["Give a secret to ", subject(action.host)],
    whole: [
      agentBlock("Name of the secret", action.name),
      caution(
        "What you type will be sent to ",
        subject(action.host),
        ". The agent chose that host, so check that the secret belongs to it.",
      ),
    ],
  }),
  skill: ({ action }) => ({
    heading: ["Set up the skill ", agentWords(action.name)],
    whole: [
      action.review && caution("Screening flagged this skill. Read its files before you approve."),
      ...skillTerms(action.terms),
    ],
  }),
  tool: (detail) => ({
    heading: ["Call the tool ", agentWords(detail.action.name)],
    whole: toolCall(detail),
  }),
  command: ({ action }) => ({
    heading: ["Run a command in a sandbox"],
    whole: [
      agentBlock("Command", shellLine(action.arguments)),
      ...action.terms.map(({ label, value }) =>
        agentBlock(label.charAt(0).toUpperCase() + label.slice(1), value),
      ),
    ],
  }),
  malformed: ({ summary }) => ({
    heading: ["Something malformed"],
    whole: [agentBlock("Attempt", summary)],
  }),
};

/**
 * @param {string} label
 * @param {...Child} value
 */
function fact(label, ...value) {
  return make("div", {}, make("dt", {}, label), make("dd", {}, ...value));
}

/**
 * @param {string} label
 * @param {Taint | null} taint
 */
function taintFact(label, taint) {
  if (!taint) return null;
  const since = taint.since > 0 ? [", since ", clockTime(taint.since)] : [];
  return fact(label, "The session ", agentWords(taint.cause), ...since);
}

/** @param {Detail} detail */
function reasons(detail) {
  const afterwards = detail.reruns
    ? "Approving it runs its command again."
    : "If you approve, its task is told to resume.";
  return make(
    "dl",
    { class: "facts" },
    fact("Why you are asked", ...detail.why.split("\n").map((line) => make("p", {}, line))),
    taintFact("Private data", detail.taint),
    taintFact("Untrusted content", detail.untrusted),
    !detail.taint && !detail.untrusted && fact("Taint", "None: the session is clean"),
    detail.parked && fact("Parked", `Nothing is waiting on it. ${afterwards}`),
  );
}

/** @param {Detail} detail */
export function evidenceFor(detail) {
  const { heading, whole } = KINDS[detail.kind](detail);
  const names = [
    `question ${detail.id}`,
    detail.session && `session ${detail.session}`,
    `digest ${detail.digest.slice(0, 16)}`,
  ];
  return [
    make("h2", {}, ...heading),
    reasons(detail),
    ...whole,
    make("p", { class: "names" }, names.filter(Boolean).join(" · ")),
  ];
}
